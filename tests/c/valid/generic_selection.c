#include "include/show.h"

struct a { int x; };
struct b { int x; };
enum positive { one = 1 };
typedef long alias;
static int calls;
static int count(void) { return ++calls; }
static int for_int(int n) { return n + 1; }
static double for_double(double x) { return x / 2; }
int never_defined(void);
#define APPLY(x) _Generic(x, default: for_int, float: for_double, double: for_double)(x)

int main(void) {
    const volatile int qualified = 0;
    int array[3], n = 0;
    const int fixed[2] = {0};
    const struct a a = {0};
    TYPE(qualified); TYPE(&fixed[0]); TYPE(array); TYPE(fixed); TYPE(&a.x); TYPE((const char)1); TYPE((alias)1);
    TYPE((char)1); TYPE((signed char)1); TYPE((long int signed long)1); TYPE((short unsigned)1); TYPE((enum positive)1);
    INT(_Generic(a, struct b: 1, struct a: 2));
    INT(_Generic(qualified, const int: 1, int: 2));
    INT(_Generic(count, int (*)(void): 1, default: 2));
    INT(_Generic(for_int, int (*)(long): 1, int (*)(const int): 2));
    INT(_Generic(&array, int (*)[2]: 1, int (*)[3]: 2, int **: 3));
    INT(_Generic(count(), int: 5, long: count(), default: never_defined())); INT(calls);
    INT(_Generic(n, int: _Generic(1.f, float: count(), default: 0))); INT(calls);
    _Generic(0, int: n, default: calls) = 7; INT(n);
    INT(sizeof _Generic(0, int: array)); REAL(APPLY(3)); REAL(APPLY(3.f));
    return 0;
}
