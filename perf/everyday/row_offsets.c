// Rows of flat grids: slices indexed by an offset plus the loop's counter, up to a bound known at run time.
#include <stdint.h>
#include <stdio.h>

enum { CELLS = 8000 };

static int heat[CELLS];
static int flow[CELLS];
static uint32_t seed = 19;

static int next_random(void) {
    seed = seed * 1664525 + 1013904223;
    return (int)(seed >> 8);
}

void add_slope(int *to, const int *from, int to_start, int from_start, int width) {
    for (int x = 0; x < width; x++) to[to_start + x] += 5 * from[from_start + x + 1] - from[from_start + x];
}

int main(void) {
    for (int i = 0; i < CELLS; i++) heat[i] = next_random() % 100;
    for (int round = 0; round < 400000; round++) {
        int width = 300 + next_random() % 200;
        int to_start = next_random() % (CELLS - 500);
        add_slope(flow, heat, to_start, next_random() % (CELLS - 500), width);
    }
    uint32_t hash = 0;
    for (int i = 0; i < CELLS; i++) hash = hash * 31 + flow[i];
    printf("%u\n", hash);
    return 0;
}
