// Shortest paths in a random graph, with a binary heap: indices that come from memory.
#include <stdint.h>
#include <stdio.h>

enum { NODES = 20000, DEGREE = 6, EDGES = NODES * DEGREE, FAR = 1000000000 };

static int first_edge[NODES + 1];
static int target[EDGES];
static int weight[EDGES];
static int distance[NODES];
// Each entry is a distance in the high half and a node in the low half.
static long heap[EDGES + 1];
static int heap_size;
static uint32_t seed = 31337;

static int next_random(void) {
    seed = seed * 1664525 + 1013904223;
    return (int)(seed >> 8);
}

static void push(long entry) {
    int i = heap_size++;
    while (i > 0 && heap[(i - 1) / 2] > entry) {
        heap[i] = heap[(i - 1) / 2];
        i = (i - 1) / 2;
    }
    heap[i] = entry;
}

static long pop(void) {
    long least = heap[0];
    long last = heap[--heap_size];
    int i = 0;
    while (2 * i + 1 < heap_size) {
        int child = 2 * i + 1;
        if (child + 1 < heap_size && heap[child + 1] < heap[child]) child++;
        if (heap[child] >= last) break;
        heap[i] = heap[child];
        i = child;
    }
    heap[i] = last;
    return least;
}

// The sum of the distances from `source` to every node that it reaches.
static long search(int source) {
    for (int node = 0; node < NODES; node++) distance[node] = FAR;
    distance[source] = 0;
    push(source);
    long total = 0;
    while (heap_size > 0) {
        long entry = pop();
        int node = (int)entry;
        int so_far = (int)(entry >> 32);
        if (so_far > distance[node]) continue;
        total += so_far;
        for (int edge = first_edge[node], end = first_edge[node + 1]; edge < end; edge++) {
            int through = so_far + weight[edge];
            if (through < distance[target[edge]]) {
                distance[target[edge]] = through;
                push((long)through << 32 | target[edge]);
            }
        }
    }
    return total;
}

int main(void) {
    for (int node = 0; node < NODES + 1; node++) first_edge[node] = node * DEGREE;
    for (int edge = 0; edge < EDGES; edge++) {
        target[edge] = next_random() % NODES;
        weight[edge] = 1 + next_random() % 1000;
    }
    long total = 0;
    for (int source = 0; source < 40; source++) {
        total += search(source * 100);
        if (source % 10 == 9) printf("%ld\n", total);
    }
    return 0;
}
