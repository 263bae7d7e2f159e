// Particles drift by a fixed time step: a loop over floats that suits vectors.
#include <stdint.h>
#include <stdio.h>

enum { PARTICLES = 4000 };
static const float STEP = 0.125f;

static float position[PARTICLES];
static float velocity[PARTICLES];
static uint32_t seed = 15;

static int next_random(void) {
    seed = seed * 1664525 + 1013904223;
    return (int)(seed >> 8);
}

int main(void) {
    for (int i = 0; i < PARTICLES; i++) velocity[i] = (float)(next_random() % 64);
    for (int tick = 0; tick < 160000; tick++) {
        for (int i = 0; i < PARTICLES; i++) position[i] += velocity[i] * STEP;
    }
    long total = 0;
    for (int i = 0; i < PARTICLES; i++) total += (long)position[i];
    printf("%ld\n", total);
    return 0;
}
