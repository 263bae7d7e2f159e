// Equal calls of libm differ when the rounding mode changes between them.
#include <fenv.h>
#include <math.h>
#include <stdio.h>

volatile double half_way = 1.5;

int main(void) {
    double x = half_way;
    fesetround(FE_DOWNWARD);
    int down = rint(x);
    fesetround(FE_UPWARD);
    int up = rint(x);
    printf("%d %d\n", down, up);
    return 0;
}
