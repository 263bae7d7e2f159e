// A careful accessor, whose tests are decided by the loops' bounds and by an earlier call.
#include <stdint.h>
#include <stdio.h>

static int terrain[128 * 128];
static uint32_t seed = 20;

static int next_random(void) {
    seed = seed * 1664525 + 1013904223;
    return (int)(seed >> 8);
}

static int height_at(const int *map, int side, int x, int y) {
    if (x < 0 || y < 0 || x >= side || y >= side) return 0;
    return map[y * side + x];
}

int volume_above(const int *map, int side, int sea) {
    int volume = 0;
    for (int y = 0; y < side; y++) {
        for (int x = 0; x < side; x++) {
            if (height_at(map, side, x, y) > sea) volume += height_at(map, side, x, y);
        }
    }
    return volume;
}

int main(void) {
    for (int i = 0; i < 128 * 128; i++) terrain[i] = next_random() % 1000;
    long total = 0;
    for (int round = 0; round < 10000; round++) {
        int side = 100 + next_random() % 29;
        total += volume_above(terrain, side, next_random() % 4);
    }
    printf("%ld\n", total);
    return 0;
}
