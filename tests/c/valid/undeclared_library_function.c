/* As m2cgen writes it: with no <math.h>. */
#include <stdio.h>

int main(void) {
    volatile double zero = 0;
    printf("%g %g\n", exp(zero), fabsf(-2.5f));
    return 0;
}
