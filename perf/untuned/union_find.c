// Minimum spanning forests by Kruskal's method, with a radix sort and disjoint sets.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { NODES = 10000, EDGES = 40000 };

typedef struct { int from, to, weight; } Edge;

static Edge edges[EDGES];
static Edge spare[EDGES];
static int parent[NODES];
static uint8_t rank[NODES];
static uint32_t seed = 404;

static int next_random(void) {
    seed = seed * 1664525 + 1013904223;
    return (int)(seed >> 8);
}

static void sort_by_digit(Edge *to, const Edge *from, int length, int shift) {
    int start[257] = {0};
    for (int i = 0; i < length; i++) start[(from[i].weight >> shift & 255) + 1]++;
    for (int digit = 0; digit < 256; digit++) start[digit + 1] += start[digit];
    for (int i = 0; i < length; i++) {
        int digit = from[i].weight >> shift & 255;
        to[start[digit]++] = from[i];
    }
}

static int find(int node) {
    while (parent[node] != node) {
        parent[node] = parent[parent[node]];
        node = parent[node];
    }
    return node;
}

static bool unite(int a, int b) {
    a = find(a);
    b = find(b);
    if (a == b) return false;
    if (rank[a] < rank[b]) {
        parent[a] = b;
    } else {
        parent[b] = a;
        if (rank[a] == rank[b]) rank[a]++;
    }
    return true;
}

int main(void) {
    long total = 0;
    int trees = 0;
    for (int round = 0; round < 220; round++) {
        for (int i = 0; i < EDGES; i++) {
            edges[i].from = next_random() % NODES;
            edges[i].to = next_random() % NODES;
            edges[i].weight = next_random() >> 8;
        }
        sort_by_digit(spare, edges, EDGES, 0);
        sort_by_digit(edges, spare, EDGES, 8);
        for (int node = 0; node < NODES; node++) {
            parent[node] = node;
            rank[node] = 0;
        }
        trees += NODES;
        for (int i = 0; i < EDGES; i++) {
            if (unite(edges[i].from, edges[i].to)) {
                total += edges[i].weight;
                trees--;
            }
        }
    }
    printf("%ld\n%d\n", total, trees);
    return 0;
}
