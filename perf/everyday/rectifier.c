// Negative samples become zero: a `?:` on floats whose condition cannot be predicted.
#include <stdint.h>
#include <stdio.h>

enum { SAMPLES = 50000 };

static float signal[SAMPLES];
static float rectified[SAMPLES];
static uint32_t seed = 11;

static int next_random(void) {
    seed = seed * 1664525 + 1013904223;
    return (int)(seed >> 8);
}

int main(void) {
    for (int i = 0; i < SAMPLES; i++) signal[i] = (float)(next_random() % 2001 - 1000) / 4.0f;
    float probes = 0.0f;
    for (int round = 0; round < 10000; round++) {
        for (int i = 0; i < SAMPLES; i++) {
            float sample = signal[i];
            rectified[i] = sample > 0.0f ? sample : 0.0f;
        }
        probes += rectified[next_random() % SAMPLES];
    }
    printf("%ld\n", (long)probes);
    return 0;
}
