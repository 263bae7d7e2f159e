// Balanced search trees: recursive insertion, rotations and sums over ranges.
#include <stdint.h>
#include <stdio.h>

// Node 0 stands for the empty tree.
enum { CAPACITY = 10000, NONE = 0 };

typedef struct { int key, height, left, right; } Node;

static Node nodes[CAPACITY + 1];
static int used;
static uint32_t seed = 1212;

static int next_random(void) {
    seed = seed * 1664525 + 1013904223;
    return (int)(seed >> 8);
}

static int max(int a, int b) { return a > b ? a : b; }

static void update(int n) { nodes[n].height = 1 + max(nodes[nodes[n].left].height, nodes[nodes[n].right].height); }

static int tilt(int n) { return nodes[nodes[n].left].height - nodes[nodes[n].right].height; }

static int rotate_right(int n) {
    int top = nodes[n].left;
    nodes[n].left = nodes[top].right;
    nodes[top].right = n;
    update(n);
    update(top);
    return top;
}

static int rotate_left(int n) {
    int top = nodes[n].right;
    nodes[n].right = nodes[top].left;
    nodes[top].left = n;
    update(n);
    update(top);
    return top;
}

static int rebalance(int n) {
    update(n);
    if (tilt(n) > 1) {
        if (tilt(nodes[n].left) < 0) nodes[n].left = rotate_left(nodes[n].left);
        return rotate_right(n);
    }
    if (tilt(n) < -1) {
        if (tilt(nodes[n].right) > 0) nodes[n].right = rotate_right(nodes[n].right);
        return rotate_left(n);
    }
    return n;
}

static int insert(int n, int key) {
    if (n == NONE) {
        nodes[++used] = (Node){key, 1, NONE, NONE};
        return used;
    }
    if (key < nodes[n].key) {
        nodes[n].left = insert(nodes[n].left, key);
    } else if (key > nodes[n].key) {
        nodes[n].right = insert(nodes[n].right, key);
    }
    return rebalance(n);
}

static long sum_between(int n, int low, int high) {
    if (n == NONE) return 0;
    int key = nodes[n].key;
    if (key < low) return sum_between(nodes[n].right, low, high);
    if (key > high) return sum_between(nodes[n].left, low, high);
    return sum_between(nodes[n].left, low, high) + key + sum_between(nodes[n].right, low, high);
}

int main(void) {
    int heights = 0;
    long total = 0;
    for (int round = 0; round < 60; round++) {
        used = 0;
        int root = NONE;
        for (int i = 0; i < CAPACITY; i++) root = insert(root, next_random() % 100000);
        heights += nodes[root].height;
        for (int query = 0; query < 2000; query++) {
            int low = next_random() % 100000;
            total += sum_between(root, low, low + 500);
        }
    }
    printf("%d\n%ld\n", heights, total);
    return 0;
}
