// Ranks of unsigned keys: the result of a comparison is subtracted as a number.
#include <stdint.h>
#include <stdio.h>

enum { KEYS = 3000 };

static uint32_t keys[KEYS];
static uint32_t seed = 26;

static int next_random(void) {
    seed = seed * 1664525 + 1013904223;
    return (int)(seed >> 8);
}

static int count_below(const uint32_t *values, int length, uint32_t limit) {
    int count = length;
    for (int i = 0; i < length; i++) count -= values[i] >= limit;
    return count;
}

int main(void) {
    for (int i = 0; i < KEYS; i++) keys[i] = next_random();
    long total = 0;
    for (int query = 0; query < 80000; query++) {
        int known = KEYS - next_random() % 100;
        total += count_below(keys, known, next_random());
    }
    printf("%ld\n", total);
    return 0;
}
