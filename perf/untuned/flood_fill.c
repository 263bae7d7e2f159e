// The islands of random maps, with their areas and coasts, by breadth-first search.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { SIZE = 250, WATER = 0, LAND = -1 };

typedef struct { int x, y; } Point;
typedef struct { int area, coast; } Island;

static const Point STEPS[4] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};

static int map[SIZE][SIZE];
static Point queue[SIZE * SIZE];
static uint32_t seed = 808;

static int next_random(void) {
    seed = seed * 1664525 + 1013904223;
    return (int)(seed >> 8);
}

static bool is_inside(Point p) { return p.x >= 0 && p.x < SIZE && p.y >= 0 && p.y < SIZE; }

static Island fill(Point start, int label) {
    Island island = {1, 0};
    map[start.y][start.x] = label;
    queue[0] = start;
    int head = 0;
    while (head < island.area) {
        Point here = queue[head++];
        for (int i = 0; i < 4; i++) {
            Point there = {here.x + STEPS[i].x, here.y + STEPS[i].y};
            if (!is_inside(there) || map[there.y][there.x] == WATER) {
                island.coast++;
            } else if (map[there.y][there.x] == LAND) {
                map[there.y][there.x] = label;
                queue[island.area++] = there;
            }
        }
    }
    return island;
}

int main(void) {
    int islands = 0;
    int coast = 0;
    int largest = 0;
    for (int round = 0; round < 80; round++) {
        for (int y = 0; y < SIZE; y++) {
            for (int x = 0; x < SIZE; x++) map[y][x] = next_random() % 100 < 50 + round % 40 ? LAND : WATER;
        }
        for (int y = 0; y < SIZE; y++) {
            for (int x = 0; x < SIZE; x++) {
                if (map[y][x] != LAND) continue;
                Island island = fill((Point){x, y}, ++islands);
                coast += island.coast;
                largest = largest > island.area ? largest : island.area;
            }
        }
    }
    printf("%d\n%d\n%d\n", islands, coast, largest);
    return 0;
}
