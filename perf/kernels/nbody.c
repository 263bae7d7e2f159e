// Bodies under softened gravity: square roots, division and many doubles live at once.
#include <math.h>
#include <stdint.h>
#include <stdio.h>

enum { N = 32 };
static const double STEP = 0.001;

static double x[N], y[N], z[N], vx[N], vy[N], vz[N], mass[N];
static uint32_t seed = 2024;

static double next_random(void) {
    seed = seed * 1664525 + 1013904223;
    return (double)(seed >> 8) / 16777216.0;
}

static void advance(void) {
    for (int i = 0; i < N; i++) {
        for (int j = i + 1; j < N; j++) {
            double dx = x[i] - x[j];
            double dy = y[i] - y[j];
            double dz = z[i] - z[j];
            double squared = dx * dx + dy * dy + dz * dz + 0.01;
            double pull = STEP / (squared * sqrt(squared));
            vx[i] -= dx * mass[j] * pull;
            vy[i] -= dy * mass[j] * pull;
            vz[i] -= dz * mass[j] * pull;
            vx[j] += dx * mass[i] * pull;
            vy[j] += dy * mass[i] * pull;
            vz[j] += dz * mass[i] * pull;
        }
    }
    for (int i = 0; i < N; i++) {
        x[i] += STEP * vx[i];
        y[i] += STEP * vy[i];
        z[i] += STEP * vz[i];
    }
}

static double kinetic_energy(void) {
    double energy = 0.0;
    for (int i = 0; i < N; i++) energy += 0.5 * mass[i] * (vx[i] * vx[i] + vy[i] * vy[i] + vz[i] * vz[i]);
    return energy;
}

int main(void) {
    for (int i = 0; i < N; i++) {
        x[i] = next_random();
        y[i] = next_random();
        z[i] = next_random();
        mass[i] = 0.01 + next_random() / 16.0;
    }
    for (int round = 0; round < 4; round++) {
        for (int step = 0; step < 20000; step++) advance();
        printf("%ld\n", (long)(kinetic_energy() * 1e12));
    }
    return 0;
}
