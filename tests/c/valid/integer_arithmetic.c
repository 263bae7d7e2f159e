#include <limits.h>
#include "include/show.h"

/* With a variable on each side, and with a constant on either, as each may be compiled differently. */
#define OP(type, a, op, b) { \
    volatile type x = a, y = b; \
    long long r = x op y; \
    printf(" %s %lld%s", #op, r, r == (long long)(x op (type)(b)) && r == (long long)((type)(a) op y) \
        && r == (long long)((type)(a) op (type)(b)) ? "" : "!"); }
#define ALL(t, a, b) printf("%s %s, %s:", #t, #a, #b); OP(t, a, +, b) OP(t, a, -, b) OP(t, a, *, b) OP(t, a, /, b) \
    OP(t, a, %, b) OP(t, a, &, b) OP(t, a, |, b) OP(t, a, ^, b) OP(t, a, <, b) OP(t, a, >=, b) OP(t, a, !=, b) printf("\n");
#define SHIFT(t, a, b) printf("%s %s, %s:", #t, #a, #b); OP(t, a, <<, b) OP(t, a, >>, b) printf("\n");

static int next_is_larger(int n) { return n + 1 > n; }

int main(void) {
    ALL(int, -7, 2) ALL(int, 7, -4) ALL(int, INT_MAX, 7) ALL(int, INT_MIN, 8) ALL(int, -5, INT_MIN) ALL(int, 9, -1)
    ALL(unsigned, -7, 2) ALL(unsigned, UINT_MAX, 7) ALL(unsigned, 5, 0x80000001) ALL(unsigned, -1, -2)
    ALL(long, -1000000000000, 7) ALL(long, LONG_MIN, 0x100000000) ALL(long, LONG_MAX, 0x80000000) ALL(long, -9, 1)
    ALL(unsigned long, -1, 10) ALL(unsigned long, -3, 0x8000000000000001) ALL(unsigned long, -1, 0xffffffff)
    ALL(signed char, -128, -1) ALL(unsigned short, 65535, 65534)
    SHIFT(int, -9, 1) SHIFT(int, 1, 31) SHIFT(int, -1, 0) SHIFT(unsigned, -1, 31) SHIFT(long, -1, 63)
    SHIFT(unsigned long, -1, 33) SHIFT(unsigned char, 255, 9) SHIFT(signed char, -128, 8)
    volatile int least = INT_MIN;
    INT(next_is_larger(INT_MAX)); INT(-least); INT(least - 1L); INT(least * 2 / 2);
    INT(2 + 3 * 4 - 10 / 3 % 2 << 1 & 0xff ^ 3 | 64);
    INT(1 < 2 == 3 > 2 != 0 & 1 && 0 || !5 + ~-2);
    return 0;
}
