#define _GNU_SOURCE
#include <limits.h>
#include <math.h>
#include <stdio.h>

typedef float wider __attribute__((mode(DF)));
int absent(void);

int main(void) {
    volatile int least = INT_MIN;
    extern int absent(void) __attribute__((weak));
    printf("%d %d\n", least / -1, least % -1);
    printf("%zu %d %d\n", sizeof(wider), issignaling(1.0), absent == NULL);
    return 0;
}
