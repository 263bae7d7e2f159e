#include <limits.h>
#include "include/show.h"

/* The exact result is what counts, whatever the three types are. */
#define ONE(op, type, a, b) { type r, s; volatile __typeof__(a) x = a; volatile __typeof__(b) y = b; \
    int over = __builtin_##op##_overflow(x, y, &r), folded = __builtin_##op##_overflow(a, b, &s); \
    printf(" %s %d %lld%s", #op, over, (long long)r, over == folded && r == s ? "" : "!"); }
#define ALL(type, a, b) printf("%s from %s, %s:", #type, #a, #b); ONE(add, type, a, b) ONE(sub, type, a, b) ONE(mul, type, a, b) printf("\n");
#define NAMED(name, type, a, b) { type r; int over = __builtin_##name##_overflow(a, b, &r); printf("%s %d %lld\n", #name, over, (long long)r); }

int main(void) {
    ALL(int, 6, 7) ALL(int, INT_MAX, 1) ALL(int, INT_MIN, -1) ALL(int, 65536, -32768) ALL(int, 0, INT_MIN)
    ALL(unsigned, 1u, 2u) ALL(unsigned, UINT_MAX, 2u) ALL(unsigned, -1, 1) ALL(unsigned, -2, -3)
    ALL(long, LONG_MAX, 2L) ALL(long, LONG_MIN, -1L) ALL(long, -1L, LONG_MIN) ALL(long, 1L << 32, -(1L << 31)) ALL(long, 0L, 0L)
    ALL(unsigned long, ULONG_MAX, 1ul) ALL(unsigned long, 1ul << 32, 1ul << 32) ALL(unsigned long, 3ul, 1ul << 62)
    ALL(signed char, 100, 28) ALL(unsigned char, 15, 17) ALL(short, -200, 200) ALL(int, 1L << 40, 1L << 40)
    ALL(long, INT_MAX, UINT_MAX) ALL(long, 1ul << 63, -1) ALL(unsigned long, ULONG_MAX, -1) ALL(unsigned long, LONG_MIN, -1L)
    ALL(int, ULONG_MAX, ULONG_MAX) ALL(unsigned long, -5, 0ul)
    NAMED(sadd, int, INT_MAX, 1) NAMED(ssubl, long, LONG_MIN, 1) NAMED(smulll, long long, 1LL << 31, 1LL << 31)
    NAMED(uadd, unsigned, -1, 1) NAMED(usubl, unsigned long, 0, 1) NAMED(umulll, unsigned long long, -1, 2)
    int n = 5;
    TYPE(__builtin_add_overflow(n, n, &n)); INT(__builtin_mul_overflow(n, n, &n)); INT(n);
    return 0;
}
