// Every clique of a random graph, counted by size, with bit sets.
#include <stdint.h>
#include <stdio.h>

enum { WORDS = 5, NODES = 64 * WORDS };

typedef struct { uint64_t words[WORDS]; } Set;

static Set adjacent[NODES];
static int by_size[32];
static uint32_t seed = 909;

static int next_random(void) {
    seed = seed * 1664525 + 1013904223;
    return (int)(seed >> 8);
}

static void insert(Set *set, int item) { set->words[item / 64] |= (uint64_t)1 << item % 64; }

static void remove_item(Set *set, int item) { set->words[item / 64] &= ~((uint64_t)1 << item % 64); }

static Set intersection(const Set *a, const Set *b) {
    Set both;
    for (int i = 0; i < WORDS; i++) both.words[i] = a->words[i] & b->words[i];
    return both;
}

// The least member, or -1 if there is none.
static int least(const Set *set) {
    for (int i = 0; i < WORDS; i++) {
        if (set->words[i] != 0) return 64 * i + __builtin_ctzll(set->words[i]);
    }
    return -1;
}

static void extend(Set candidates, int size) {
    by_size[size]++;
    for (;;) {
        int node = least(&candidates);
        if (node < 0) return;
        remove_item(&candidates, node);
        extend(intersection(&candidates, &adjacent[node]), size + 1);
    }
}

int main(void) {
    Set everyone = {0};
    for (int a = 0; a < NODES; a++) {
        insert(&everyone, a);
        for (int b = 0; b < a; b++) {
            if (next_random() % 100 < 40) {
                insert(&adjacent[a], b);
                insert(&adjacent[b], a);
            }
        }
    }
    extend(everyone, 0);
    for (int size = 3; size < 10; size++) printf("%d\n", by_size[size]);
    return 0;
}
