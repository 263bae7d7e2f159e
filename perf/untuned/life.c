// Conway's game of life on a torus.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { ROWS = 100, COLUMNS = 150 };

typedef struct { bool cells[ROWS][COLUMNS]; } Board;

static Board even, odd;
static uint32_t seed = 707;

static int next_random(void) {
    seed = seed * 1664525 + 1013904223;
    return (int)(seed >> 8);
}

static int neighbours(const Board *board, int row, int column) {
    int count = 0;
    for (int dr = -1; dr < 2; dr++) {
        for (int dc = -1; dc < 2; dc++) {
            if (dr == 0 && dc == 0) continue;
            count += board->cells[(row + dr + ROWS) % ROWS][(column + dc + COLUMNS) % COLUMNS];
        }
    }
    return count;
}

static void step(Board *next, const Board *board) {
    for (int row = 0; row < ROWS; row++) {
        for (int column = 0; column < COLUMNS; column++) {
            int count = neighbours(board, row, column);
            next->cells[row][column] = count == 3 || (count == 2 && board->cells[row][column]);
        }
    }
}

static int population(const Board *board) {
    int alive = 0;
    for (int row = 0; row < ROWS; row++) {
        for (int column = 0; column < COLUMNS; column++) {
            if (board->cells[row][column]) alive++;
        }
    }
    return alive;
}

int main(void) {
    for (int game = 0; game < 4; game++) {
        for (int row = 0; row < ROWS; row++) {
            for (int column = 0; column < COLUMNS; column++) even.cells[row][column] = next_random() % 100 < 35;
        }
        int total = 0;
        for (int generation = 0; generation < 80; generation++) {
            step(&odd, &even);
            step(&even, &odd);
            total += population(&even);
        }
        printf("%d\n", total);
    }
    return 0;
}
