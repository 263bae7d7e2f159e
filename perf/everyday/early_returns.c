// Small functions with nested early returns, on values that cannot be predicted.
#include <stdint.h>
#include <stdio.h>

enum { READINGS = 50000 };

static int readings[READINGS];
static uint32_t seed = 23;

static int next_random(void) {
    seed = seed * 1664525 + 1013904223;
    return (int)(seed >> 8);
}

static int clamp(int value, int low, int high) {
    if (value < low) return low;
    if (value > high) return high;
    return value;
}

static int largest(int a, int b, int c) {
    if (a > b) {
        if (a > c) return a;
        return c;
    }
    if (b > c) return b;
    return c;
}

int main(void) {
    for (int i = 0; i < READINGS; i++) readings[i] = next_random() % 1000;
    long total = 0;
    for (int round = 0; round < 1000; round++) {
        readings[round] = next_random() % 1000;
        int sum = 0;
        for (int i = 2; i < READINGS; i++) {
            sum += clamp(largest(readings[i - 2], readings[i - 1], readings[i]), 650, 850);
        }
        total += sum;
    }
    printf("%ld\n", total);
    return 0;
}
