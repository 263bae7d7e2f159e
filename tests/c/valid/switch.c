#include <limits.h>
#include "include/show.h"

static int dense(int n) {
    int r = 0;
    switch (n) {
    case -2: r += 1;
    case -1: r += 2; break;
    default: r += 4;
    case 1: case 2: r += 8; break;
    case 4: return 16;
    case 3: r += 32;
    case 5:;
    }
    return r;
}
static int sparse(long n) {
    switch (n) {
    case LONG_MIN: return 1; case -1: return 2; case 0: return 3; case 0xffffffff: return 4;
    case 0x100000000: return 5; case LONG_MAX: return 6; case 1000: return 7;
    }
    return 0;
}
static int converted(unsigned n) { switch (n) { case -1: return 1; case 0x80000000: return 2; case 1: return 3; } return 0; }
static int promoted(signed char c) { switch (c) { case 255: return 1; case -1: return 2; } return 0; }
static int ranges(int c) {
    switch (c) {
    case INT_MIN ... -10: return 1; case -2 ... 2: return 2; case '0' ... '9': case 'a' ... 'f': return 3;
    case 200 ... 200: return 4; case 1000 ... INT_MAX: return 5; default: return 0;
    }
}
static int high_range(unsigned long n) { switch (n) { case 5 ... 1ul << 63: return 1; case -3ul ... -1ul: return 2; } return 0; }
static int nested(int a, int b) {
    switch (a) {
        int unset;
        static int kept = 9;
        a = 100;
    case 0:
        switch (b) { case 0: return 1; case 1: break; default: return 2; }
        b = 30;
        __attribute__((fallthrough));
    case 1: unset = b; return unset + kept + a;
    }
    return -1;
}

int main(void) {
    for (int n = -3; n < 7; n++) printf("%d ", dense(n));
    INT(dense(INT_MIN)); INT(dense(INT_MAX));
    long longs[] = {LONG_MIN, -1, 0, 0xffffffff, 0x100000000, LONG_MAX, 1000, 0x1000003e8};
    for (int i = 0; i < COUNT(longs); i++) printf("%d ", sparse(longs[i]));
    int ints[] = {INT_MIN, -10, -9, -3, -2, 2, 3, '/', '0', '9', ':', 'f', 200, 999, 1000, INT_MAX};
    for (int i = 0; i < COUNT(ints); i++) printf("%d ", ranges(ints[i]));
    INT(converted(-1)); INT(converted(1u << 31)); INT(promoted(-1));
    INT(high_range(4)); INT(high_range(1ul << 63)); INT(high_range(-4)); INT(high_range(-1));
    INT(nested(0, 0)); INT(nested(0, 1)); INT(nested(0, 2)); INT(nested(1, 5)); INT(nested(2, 0));
    int n = 0;
    switch (n++) {}
    switch (n++) default: n += 10;
    switch (n) case 1: n = 0;
    switch (2) { case 1: n = 0; case 2: n += 100; case 3: n += 1000; }
    INT(n);
    for (n = 0; n < 4; n++) { switch (n) { case 1: continue; case 2: break; default: printf("d"); } printf("%d ", n); }
    printf("\n");
    return 0;
}
