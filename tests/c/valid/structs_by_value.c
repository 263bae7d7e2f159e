#include <stdlib.h>
#include "include/show.h"

/* One shape for each way the ABI splits a struct, passed with registers to spare and with too few. */
#define SHAPE(name, members, first, last) \
    struct name members; \
    static struct name name##_swap(struct name s) { struct name r = s; r.first = s.last; r.last = s.first; s.first = 0; return r; } \
    static double name##_crowded(int a, int b, int c, int d, int e, double f, double g, double h, double i, double j, \
                                 double k, double l, struct name s, int m, double n, struct name t) { \
        return a + b + c + d + e + f + g + h + i + j + k + l + s.first * 100 + s.last * 1000 + m * 1e4 + n * 1e5 + t.first * 1e6; } \
    static void name##_test(void) { \
        struct name (*volatile swap)(struct name) = name##_swap; \
        struct name s = {0}; \
        s.first = 3; s.last = 4; \
        struct name r = swap(s); \
        printf("%s: %g %g %g %g %.0f\n", #name, (double)r.first, (double)r.last, (double)s.first, \
               (double)name##_swap(swap(s)).last, name##_crowded(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, s, 5, 6, r)); }
#define SHAPES(X) \
    X(bytes3, { char c[3]; }, c[0], c[2]) X(bytes7, { char c[7]; }, c[0], c[6]) X(bytes11, { char c[11]; }, c[0], c[10]) \
    X(bytes17, { char c[17]; }, c[0], c[16]) X(longs, { long a; long b; }, a, b) X(floats2, { float f[2]; }, f[0], f[1]) \
    X(floats3, { float f[3]; }, f[0], f[2]) X(doubles, { double a; double b; }, a, b) X(int_float, { int a; float b; }, a, b) \
    X(long_double, { long a; double b; }, a, b) X(double_char, { double a; char b; }, a, b) \
    X(nested, { struct { float f; } in[3]; int b; }, in[0].f, b) X(bits, { int a : 5; float f; long b : 40; }, a, b) \
    X(overlaid, { union { double d; long l; } u; float b; }, u.d, b) X(large, { double d[40]; }, d[0], d[39]) \
    X(packed, { char a; int b __attribute__((packed)); }, a, b) X(aligned, { _Alignas(16) long a; long b; }, a, b)
SHAPES(SHAPE)

struct empty {};
static int around_empty(int a, struct empty e, int b) { return a * 10 + b; }

int main(void) {
#define RUN(name, ...) name##_test();
    SHAPES(RUN)
    INT(around_empty(1, (struct empty){}, 2));
    /* libc was built by another compiler, so these check the ABI itself. */
    div_t (*volatile small)(int, int) = div;
    ldiv_t (*volatile wide)(long, long) = ldiv;
    INT(small(-17, 5).quot); INT(small(-17, 5).rem); INT(wide(1L << 40, 7).quot); INT(wide(1L << 40, 7).rem);
    return 0;
}
