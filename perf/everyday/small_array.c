// A cubic curve, whose control points are a small local array with constant indices.
#include <stdint.h>
#include <stdio.h>

static uint32_t seed = 17;

static int next_random(void) {
    seed = seed * 1664525 + 1013904223;
    return (int)(seed >> 8);
}

static double ease(double t, double early, double late) {
    double points[4] = {0.5, early, late, 1.0};
    return ((points[3] * t + points[2]) * t + points[1]) * t + points[0];
}

int main(void) {
    double area = 0.0;
    for (int curve = 0; curve < 80; curve++) {
        double early = next_random() % 100;
        for (int step = 0; step < 1000000; step++) area += ease(step * 1e-6, early, 0.75);
    }
    printf("%ld\n", (long)area);
    return 0;
}
