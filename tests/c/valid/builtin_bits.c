#include "include/show.h"

#define BOTH(name, type, value) { static const long long folded = __builtin_##name(value); volatile type v = value; \
    printf("%s(%s) = %llx %llx\n", #name, #value, folded, (long long)__builtin_##name(v)); }
#define WIDTHS(name, narrow, wide) BOTH(name, int, narrow) BOTH(name##l, long, wide) BOTH(name##ll, long long, wide)

int main(void) {
    WIDTHS(clz, 1, 1) WIDTHS(clz, -1, 0x100000000) WIDTHS(ctz, 0x50, 0x500000000) WIDTHS(ctz, 1, 1ul << 63)
    WIDTHS(popcount, -1, -1) WIDTHS(popcount, 0, 0x8000000100000001) WIDTHS(parity, 7, 0x100000001)
    WIDTHS(ffs, 0, 0) WIDTHS(ffs, 0x80, 0x8000000000) WIDTHS(clrsb, -1, 0) WIDTHS(clrsb, 255, -256)
    BOTH(bswap16, short, 0x12f4) BOTH(bswap32, int, 0x123456f8) BOTH(bswap64, long, 0x0123456789abcdef)
    /* Arguments are converted as for any function. */
    BOTH(clz, char, 1) BOTH(popcount, long, 0xf00000001) BOTH(popcountl, signed char, -1) BOTH(bswap16, int, 0x123456)
    TYPE(__builtin_bswap16(0)); TYPE(__builtin_bswap32(0)); TYPE(__builtin_bswap64(0)); TYPE(__builtin_clzl(1));
    int n = 8;
    INT(__builtin_ffs(n++)); INT(n);
    return 0;
}
