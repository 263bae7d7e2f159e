// Maximum flow through layered random networks, by Dinic's method.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { LAYERS = 20, WIDTH = 50, SOURCE = LAYERS * WIDTH, SINK = SOURCE + 1, NODES = SINK + 1 };

// Arcs come in pairs: `i ^ 1` is the reverse of `i`.
typedef struct { int to, next, room; } Arc;

static Arc arcs[10 * NODES];
static int arc_count;
static int first[NODES];
static int current[NODES];
static int level[NODES];
static uint32_t seed = 505;

static int next_random(void) {
    seed = seed * 1664525 + 1013904223;
    return (int)(seed >> 8);
}

static void add_arc(int from, int to, int room) {
    arcs[arc_count] = (Arc){to, first[from], room};
    first[from] = arc_count++;
}

static void connect(int from, int to, int capacity) {
    add_arc(from, to, capacity);
    add_arc(to, from, 0);
}

static void make_network(void) {
    arc_count = 0;
    for (int node = 0; node < NODES; node++) first[node] = -1;
    for (int i = 0; i < WIDTH; i++) {
        connect(SOURCE, i, 1000);
        connect(SOURCE - 1 - i, SINK, 1000);
    }
    for (int node = 0; node < SOURCE - WIDTH; node++) {
        for (int k = 0; k < 4; k++) {
            int to = (node / WIDTH + 1) * WIDTH + next_random() % WIDTH;
            connect(node, to, 1 + next_random() % 100);
        }
    }
}

static bool assign_levels(void) {
    int queue[NODES];
    for (int node = 0; node < NODES; node++) level[node] = -1;
    level[SOURCE] = 0;
    queue[0] = SOURCE;
    int head = 0;
    int tail = 1;
    while (head < tail) {
        int node = queue[head++];
        for (int i = first[node]; i >= 0; i = arcs[i].next) {
            if (arcs[i].room > 0 && level[arcs[i].to] < 0) {
                level[arcs[i].to] = level[node] + 1;
                queue[tail++] = arcs[i].to;
            }
        }
    }
    return level[SINK] >= 0;
}

static int augment(int node, int limit) {
    if (node == SINK) return limit;
    while (current[node] >= 0) {
        int i = current[node];
        if (arcs[i].room > 0 && level[arcs[i].to] == level[node] + 1) {
            int sent = augment(arcs[i].to, limit < arcs[i].room ? limit : arcs[i].room);
            if (sent > 0) {
                arcs[i].room -= sent;
                arcs[i ^ 1].room += sent;
                return sent;
            }
        }
        current[node] = arcs[i].next;
    }
    return 0;
}

int main(void) {
    int flow = 0;
    int paths = 0;
    for (int round = 0; round < 100; round++) {
        make_network();
        while (assign_levels()) {
            for (int node = 0; node < NODES; node++) current[node] = first[node];
            for (int sent; (sent = augment(SOURCE, 1000000)) != 0; paths++) flow += sent;
        }
    }
    printf("%d\n%d\n", flow, paths);
    return 0;
}
