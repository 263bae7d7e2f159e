# make && build/shop
SIC ?= sic
SICFLAGS ?= -O2

SI_OBJECTS := build/price.o build/total.o

build/shop: main.c $(SI_OBJECTS) $(SI_OBJECTS:.o=.h)
	$(CC) $(CFLAGS) -Ibuild main.c $(SI_OBJECTS) -lm -o $@

# One run writes both files. The + shares Make's jobserver with sic.
build/%.o build/%.h: %.si
	+$(SIC) $(SICFLAGS) --emit=obj,header --out-dir build -MD -MP $<

-include $(SI_OBJECTS:.o=.d)
