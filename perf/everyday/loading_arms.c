// Walks down a decision tree: a `?:` whose arms load fields of a node that has just been read.
#include <stdint.h>
#include <stdio.h>

enum { NODES = 1024 };

typedef struct { int threshold, left, right; } Node;

static Node tree[NODES];
static uint32_t seed = 24;

static int next_random(void) {
    seed = seed * 1664525 + 1013904223;
    return (int)(seed >> 8);
}

int main(void) {
    for (int i = 0; i < NODES; i++) {
        tree[i].threshold = next_random();
        tree[i].left = next_random() % NODES;
        tree[i].right = next_random() % NODES;
    }
    long total = 0;
    for (int walk = 0; walk < 4000000; walk++) {
        int key = next_random();
        int node = walk % NODES;
        for (int depth = 0; depth < 12; depth++) node = key < tree[node].threshold ? tree[node].left : tree[node].right;
        total += node;
    }
    printf("%ld\n", total);
    return 0;
}
