// The shortest round trip through random towns, by trying every order.
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { TOWNS = 10 };

typedef struct { float x, y; } Town;

static float gap[TOWNS][TOWNS];
static uint32_t seed = 1111;

static int next_random(void) {
    seed = seed * 1664525 + 1013904223;
    return (int)(seed >> 8);
}

static void place_towns(void) {
    Town towns[TOWNS];
    for (int i = 0; i < TOWNS; i++) {
        towns[i].x = (float)(next_random() % 1000);
        towns[i].y = (float)(next_random() % 1000);
    }
    for (int i = 0; i < TOWNS; i++) {
        for (int j = 0; j < TOWNS; j++) {
            float dx = towns[i].x - towns[j].x;
            float dy = towns[i].y - towns[j].y;
            gap[i][j] = (float)sqrt(dx * dx + dy * dy);
        }
    }
}

static void swap(int *items, int i, int j) {
    int kept = items[i];
    items[i] = items[j];
    items[j] = kept;
}

// Steps to the next order in the dictionary, unless this is the last.
static bool next_permutation(int *items, int count) {
    int i = count - 2;
    while (i >= 0 && items[i] >= items[i + 1]) i--;
    if (i < 0) return false;
    int j = count - 1;
    while (items[j] <= items[i]) j--;
    swap(items, i, j);
    for (int low = i + 1, high = count - 1; low < high; low++, high--) swap(items, low, high);
    return true;
}

static float trip_length(const int *route, int count) {
    float length = gap[route[count - 1]][route[0]];
    for (int i = 1; i < count; i++) length += gap[route[i - 1]][route[i]];
    return length;
}

int main(void) {
    double total = 0.0;
    int improvements = 0;
    for (int round = 0; round < 36; round++) {
        place_towns();
        int route[TOWNS];
        for (int i = 0; i < TOWNS; i++) route[i] = i;
        float best = trip_length(route, TOWNS);
        while (next_permutation(route + 1, TOWNS - 1)) {
            float length = trip_length(route, TOWNS);
            if (length < best) {
                best = length;
                improvements++;
            }
        }
        total += best;
    }
    printf("%ld\n%d\n", (long)(total * 1000.0), improvements);
    return 0;
}
