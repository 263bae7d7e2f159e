// A layer of a neural network, whose inner loop adds into an element of an array.
#include <stdint.h>
#include <stdio.h>

enum { INPUTS = 240, OUTPUTS = 200 };

static double weights[OUTPUTS * INPUTS];
static double input[INPUTS];
static double output[OUTPUTS];
static uint32_t seed = 16;

static int next_random(void) {
    seed = seed * 1664525 + 1013904223;
    return (int)(seed >> 8);
}

int main(void) {
    for (int i = 0; i < OUTPUTS * INPUTS; i++) weights[i] = next_random() % 256 / 256.0;
    for (int sample = 0; sample < 3000; sample++) {
        input[sample % INPUTS] = next_random() % 16;
        for (int unit = 0; unit < OUTPUTS; unit++) {
            for (int k = 0; k < INPUTS; k++) output[unit] += weights[unit * INPUTS + k] * input[k];
        }
    }
    double total = 0.0;
    for (int unit = 0; unit < OUTPUTS; unit++) total += output[unit];
    printf("%ld\n", (long)total);
    return 0;
}
