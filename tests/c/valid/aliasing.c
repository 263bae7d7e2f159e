#include <string.h>
#include "include/show.h"

struct a { int x, y; };
struct b { int first, second; };
static int global, *escaped;

static int int_then_float(int *i, float *f) { *i = 1; *f = 2; return *i; }
static long long_then_short(long *l, short *s) { *l = -1; s[1] = 0; return *l; }
static int two_structs(struct a *a, struct b *b) { a->y = 1; b->second = 2; return a->y; }
static int through_pointer(int *p) { global = 1; *p = 2; return global; }
static int through_const(const int *c, int *p) { int before = *c; *p += 1; return *c - before; }
static void in_loop(int *to, const int *step, int n) { for (int i = 0; i < n; i++) to[i] += *step; }
static void bump(void) { ++*escaped; }

int main(void) {
    int i; long l; struct a a = {0, 0};
    HEX(int_then_float(&i, (float *)&i)); HEX(long_then_short(&l, (short *)&l));
    INT(two_structs(&a, (struct b *)&a)); INT(through_pointer(&global)); INT(through_const(&i, &i));
    int row[4] = {1, 2, 3, 4};
    in_loop(row, row + 1, 4); INTS(row);
    double d = 1; *(long *)&d += 1L << 52; REAL(d);
    ((unsigned char *)&d)[7] |= 0x80; REAL(d);
    memcpy(&l, &d, sizeof l); HEX(l);
    *(long *)&a = 0x500000006; INT(a.x * 10 + a.y);
    int *member = &a.y;
    ((struct a *)((char *)member - sizeof(int)))->x = 9; INT(a.x);
    i = 0; *(int *)((unsigned long)&i ^ 0) = 3; INT(i);

    /* The address is taken after the uses that it affects. */
    int late = 1, seen = 0;
    for (int round = 0; round < 3; round++) {
        seen = seen * 10 + late;
        if (round) bump();
        seen += late;
        escaped = &late;
    }
    INT(seen);
    return 0;
}
