// Dynamic programming: the best load for a knapsack, and the ways to fill it exactly.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { ITEMS = 100, MAX_CAPACITY = 3000, MODULUS = 1000000007 };

typedef struct { int weight, value; } Item;

static int best[ITEMS + 1][MAX_CAPACITY + 1];
static uint32_t seed = 1515;

static int next_random(void) {
    seed = seed * 1664525 + 1013904223;
    return (int)(seed >> 8);
}

static int max(int a, int b) { return a > b ? a : b; }

static int best_value(const Item *items, int count, int capacity) {
    for (int i = 0; i < count; i++) {
        Item item = items[i];
        for (int room = 0; room <= capacity; room++) {
            int value = best[i][room];
            if (item.weight <= room) value = max(value, best[i][room - item.weight] + item.value);
            best[i + 1][room] = value;
        }
    }
    return best[count][capacity];
}

// Walks back through the table that `best_value` has filled.
static int count_taken(const Item *items, int count, int room) {
    int taken = 0;
    for (int i = count; i > 0; i--) {
        if (best[i][room] != best[i - 1][room]) {
            taken++;
            room -= items[i - 1].weight;
        }
    }
    return taken;
}

static int exact_fillings(const Item *items, int count, int capacity) {
    int *ways = calloc(capacity + 1, sizeof *ways);
    if (!ways) abort();
    ways[0] = 1;
    for (int i = 0; i < count; i++) {
        for (int room = capacity; room >= items[i].weight; room--) {
            ways[room] = (ways[room] + ways[room - items[i].weight]) % MODULUS;
        }
    }
    int result = ways[capacity];
    free(ways);
    return result;
}

int main(void) {
    Item items[ITEMS];
    int value = 0;
    int taken = 0;
    long fillings = 0;
    for (int round = 0; round < 240; round++) {
        for (int i = 0; i < ITEMS; i++) {
            items[i].weight = 1 + next_random() % 150;
            items[i].value = next_random() % 1000;
        }
        int capacity = MAX_CAPACITY - next_random() % 1000;
        value += best_value(items, ITEMS, capacity);
        taken += count_taken(items, ITEMS, capacity);
        fillings += exact_fillings(items, ITEMS, capacity);
    }
    printf("%d\n%d\n%ld\n", value, taken, fillings);
    return 0;
}
