#include "include/show.h"

enum level { low, high = 3 };
struct fields {
    int s3 : 3;
    unsigned u5 : 5;
    _Bool flag : 1;
    signed one : 1;
    enum level level : 2;
    char c4 : 4;
    unsigned short u9 : 9;
    unsigned u31 : 31, u32 : 32;
    int s32 : 32;
    long s40 : 40;
    unsigned long u64 : 64;
} global = {-4, 31, 1, -1, high, -8, 511, 1, 2, -3, -4, -5};

static void show(const struct fields *f) {
    printf("%d %d %d %d %d %d %d %d %u %d %ld %lx\n", f->s3, f->u5, f->flag, f->one, f->level, f->c4, f->u9, f->u31,
           f->u32, f->s32, (long)f->s40, (unsigned long)f->u64);
}

int main(void) {
    struct fields f = global, zero = {0};
    show(&f);
    /* An assignment gives the value that the field then holds. */
    INT(f.s3 = 5); INT(f.u5 = 100); INT(f.flag = 2); INT(f.one = 1); INT(f.c4 = 0x1c); INT(f.s40 = 0x18000000001);
    INT(f.s3 += 7); INT(++f.s3); INT(f.s3++); INT(f.s3); INT(f.u5 -= 5); INT(f.u5++); INT(f.u5--); INT(f.u5 /= -2);
    INT(f.u9 <<= 3); INT(f.u9 *= 0.5); INT(f.flag--); INT(f.flag--); INT(f.u32 -= 3); INT(f.s40 >>= 4);
    show(&f);
    /* A field that fits in an int is promoted to int, whatever its declared type. */
    TYPE(+f.u5); TYPE(+f.u31); TYPE(+f.u32); TYPE(+f.flag); TYPE(+f.u64);
    INT(f.u5 - 100 < 0); INT(f.u31 > -1); INT(f.u32 > -2); INT(~f.u5); INT(-f.u31); INT(f.u5 / -1); REAL(f.s3);
    INT((f.u5 = 1) - 2 < 0); INT((f.flag ? f.u5 : -1) - 2 < 0); INT(f.level == high);
    struct { unsigned long narrow : 7; } in_long = {1};
    INT(in_long.narrow - 2 < 0);

    volatile int n = -1;
    struct fields local = {n, n, n, .u9 = n, .s40 = n};
    show(&local);
    zero.u5 = zero.u9 = zero.u31 = n; show(&zero);
    global.u5 = 0; global.c4 = 0; global.u32 = 0; show(&global);
    switch (f.s3) { case 4: printf("four\n"); break; case -4: printf("minus four\n"); }
    return 0;
}
