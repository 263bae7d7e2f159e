// Binary search for random keys: one unpredictable choice a step, which suits a conditional move.
#include <stdint.h>
#include <stdio.h>

enum { COUNT = 50000 };

static int sorted[COUNT];
static uint32_t seed = 1;

static int next_random(void) {
    seed = seed * 1664525 + 1013904223;
    return (int)(seed >> 8);
}

// The index of the first element that is not less than `key`.
static int lower_bound(const int *a, int length, int key) {
    int low = 0;
    int high = length;
    while (low < high) {
        int middle = low + (high - low) / 2;
        if (a[middle] < key) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

int main(void) {
    int value = 0;
    for (int i = 0; i < COUNT; i++) {
        value += 1 + next_random() % 7;
        sorted[i] = value;
    }
    int hits = 0;
    long total = 0;
    for (int query = 0; query < 3500000; query++) {
        int key = next_random() % (value + 100);
        int at = lower_bound(sorted, COUNT, key);
        if (at < COUNT && sorted[at] == key) hits++;
        total += at;
    }
    printf("%d\n%ld\n", hits, total);
    return 0;
}
