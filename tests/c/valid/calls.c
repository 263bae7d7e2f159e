#include "include/show.h"

static void many(char a, float b, short c, double d, int e, float f, long g, double h, unsigned char i, float j, _Bool k,
                 double l, signed char m, float n, unsigned short o, double p, const char *q, float r, int s, double t) {
    printf("%d %g %d %g %d %g %ld %g %d %g %d %g %d %g %d %g %s %g %d %g\n", a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t);
}
static long digits(int a, int b, int c, int d, int e, int f, int g, int h) {
    int *last = &h, *first = &a;
    *last += 1; *first += 1;
    return ((((((a * 10L + b) * 10 + c) * 10 + d) * 10 + e) * 10 + f) * 10 + g) * 10 + h;
}
static long rotate(int n, int a, int b, int c, int d, int e, int f, int g) {
    return n ? rotate(n - 1, g, a, b, c, d, e, f) : digits(0, a, b, c, d, e, f, g);
}
static int is_odd(unsigned);
static int is_even(unsigned n) { return n ? is_odd(n - 1) : 1; }
static int is_odd(unsigned n) { return n ? is_even(n - 1) : 0; }
static int may_fall_off(int n) { if (n) return n; }
static void forwards(int n) { return n ? forwards(n - 1) : (void)printf("bottom\n"); }
static int id(int n) { return n; }

int main(int argc, char **argv) {
    many(1, 2, 3, 4, 5, 6, 7, 8, 265, 10, 11, 12, -13, 14, -1, 16, "17", 18.5, 19.5, 20);
    INT(digits(id(0), 2, id(3), 4, id(5), 6, digits(0, 0, 0, 0, 0, 0, 0, 6) % 10, id(7)));
    INT(rotate(3, 1, 2, 3, 4, 5, 6, 7)); INT(is_even(101));
    may_fall_off(0); INT(may_fall_off(2)); forwards(2);
    INT(argv[argc] == 0);
    /* Reaching the end of main returns 0. */
}
