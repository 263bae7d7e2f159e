# Make's own rule compiles the objects.
CFLAGS = -O2 -g -Wall -fPIC -pthread
CPPFLAGS = -Iinclude -DSHOP='"corner shop"' -MMD -MP

all: with_static with_shared

with_static: main.o libshop.a
	$(CC) -pthread $^ -lm -o $@

with_shared: main.o libshop.so
	$(CC) -pthread main.o -L. -lshop -Wl,-rpath,'$$ORIGIN' -o $@

libshop.a: tax.o total.o
	$(AR) rcs $@ $^

libshop.so: tax.o total.o
	$(CC) -shared -Wl,-soname,$@.1 $^ -lm -o $@.1
	ln -sf $@.1 $@

-include *.d
