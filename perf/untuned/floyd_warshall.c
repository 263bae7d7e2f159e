// Shortest paths between all pairs of nodes, with the routes that they take.
#include <stdint.h>
#include <stdio.h>

enum { N = 200, FAR = 100000000 };

static int distance[N][N];
static short next_hop[N][N];
static uint32_t seed = 303;

static int next_random(void) {
    seed = seed * 1664525 + 1013904223;
    return (int)(seed >> 8);
}

static void make_graph(int edges) {
    for (int i = 0; i < N; i++) {
        for (int j = 0; j < N; j++) {
            distance[i][j] = i == j ? 0 : FAR;
            next_hop[i][j] = (short)j;
        }
    }
    for (int edge = 0; edge < edges; edge++) {
        int from = next_random() % N;
        int to = next_random() % N;
        int weight = 1 + next_random() % 500;
        distance[from][to] = distance[from][to] < weight ? distance[from][to] : weight;
    }
}

static void relax_all(void) {
    for (int k = 0; k < N; k++) {
        for (int i = 0; i < N; i++) {
            if (distance[i][k] == FAR) continue;
            for (int j = 0; j < N; j++) {
                int through = distance[i][k] + distance[k][j];
                if (through < distance[i][j]) {
                    distance[i][j] = through;
                    next_hop[i][j] = next_hop[i][k];
                }
            }
        }
    }
}

static int hops(int from, int to) {
    int count = 0;
    while (from != to) {
        from = next_hop[from][to];
        count++;
    }
    return count;
}

int main(void) {
    long total = 0;
    int total_hops = 0;
    for (int round = 0; round < 20; round++) {
        make_graph(8 * N);
        relax_all();
        for (int i = 0; i < N; i++) {
            for (int j = 0; j < N; j++) {
                if (distance[i][j] < FAR) {
                    total += distance[i][j];
                    total_hops += hops(i, j);
                }
            }
        }
    }
    printf("%ld\n%d\n", total, total_hops);
    return 0;
}
