// Each call sets errno again, though its arguments are the same.
#include <errno.h>
#include <math.h>
#include <stdio.h>

volatile double negative = -1;

int main(void) {
    int *error = &errno, failures = 0;
    double x = negative, sum = 0;
    for (int i = 0; i < 20; i++) {
        *error = 0;
        sum += log(x);
        failures += *error == EDOM;
        *error = 0;
        sum += log(x);
        failures += *error == EDOM;
    }
    printf("%d %d\n", failures, sum != sum);
    return 0;
}
