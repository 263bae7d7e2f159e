// A grey image, blurred with random 5 by 5 filters and then searched for edges.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 320, HEIGHT = 240 };

typedef struct { int weights[5][5], divisor; } Filter;

static uint8_t image[WIDTH * HEIGHT];
static uint8_t blurred[WIDTH * HEIGHT];
static uint32_t seed = 202;

static int next_random(void) {
    seed = seed * 1664525 + 1013904223;
    return (int)(seed >> 8);
}

static int clamp(int value, int low, int high) {
    int raised = value > low ? value : low;
    return raised < high ? raised : high;
}

static Filter random_filter(void) {
    Filter filter = {0};
    for (int y = 0; y < 5; y++) {
        for (int x = 0; x < 5; x++) {
            filter.weights[y][x] = 1 + next_random() % 8;
            filter.divisor += filter.weights[y][x];
        }
    }
    return filter;
}

// Pixels outside the image repeat the nearest one inside.
static void convolve(uint8_t *to, const uint8_t *from, int width, int height, const Filter *filter) {
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            int sum = 0;
            for (int dy = 0; dy < 5; dy++) {
                int row = clamp(y + dy - 2, 0, height - 1) * width;
                for (int dx = 0; dx < 5; dx++) {
                    sum += filter->weights[dy][dx] * from[row + clamp(x + dx - 2, 0, width - 1)];
                }
            }
            to[y * width + x] = (uint8_t)(sum / filter->divisor);
        }
    }
}

static int count_edges(const uint8_t *p, int width, int height, int threshold) {
    int edges = 0;
    for (int y = 1; y < height - 1; y++) {
        for (int x = 1; x < width - 1; x++) {
            int at = y * width + x;
            int across = p[at + 1] - p[at - 1];
            int down = p[at + width] - p[at - width];
            if (abs(across) + abs(down) > threshold) edges++;
        }
    }
    return edges;
}

int main(void) {
    int edges = 0;
    uint32_t hash = 0;
    for (int round = 0; round < 60; round++) {
        for (int i = 0; i < WIDTH * HEIGHT; i++) image[i] = (uint8_t)(next_random() >> 8);
        Filter filter = random_filter();
        convolve(blurred, image, WIDTH, HEIGHT, &filter);
        edges += count_edges(blurred, WIDTH, HEIGHT, 40);
        for (int i = 0; i < WIDTH * HEIGHT; i++) hash = hash * 31 + blurred[i];
    }
    printf("%d\n%u\n", edges, hash);
    return 0;
}
