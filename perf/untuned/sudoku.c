// The solutions of random sudokus, counted by backtracking.
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

static uint8_t grid[9][9];
static int guesses;
static uint32_t seed = 1010;

static int next_random(void) {
    seed = seed * 1664525 + 1013904223;
    return (int)(seed >> 8);
}

// Relabels the digits of a fixed solution, and keeps about `percent` of the cells.
static void make_puzzle(int percent) {
    uint8_t digits[9] = {0};
    for (int i = 0; i < 9; i++) {
        int j = next_random() % (i + 1);
        digits[i] = digits[j];
        digits[j] = (uint8_t)(i + 1);
    }
    for (int row = 0; row < 9; row++) {
        for (int column = 0; column < 9; column++) {
            uint8_t digit = digits[(3 * row + row / 3 + column) % 9];
            grid[row][column] = next_random() % 100 < percent ? digit : 0;
        }
    }
}

static bool is_allowed(int row, int column, uint8_t digit) {
    for (int i = 0; i < 9; i++) {
        if (grid[row][i] == digit || grid[i][column] == digit) return false;
    }
    int top = row - row % 3;
    int left = column - column % 3;
    for (int r = top; r < top + 3; r++) {
        for (int c = left; c < left + 3; c++) {
            if (grid[r][c] == digit) return false;
        }
    }
    return true;
}

static int count_solutions(int cell) {
    while (cell < 81 && grid[cell / 9][cell % 9] != 0) cell++;
    if (cell == 81) return 1;
    int row = cell / 9;
    int column = cell % 9;
    int solutions = 0;
    for (int digit = 1; digit < 10; digit++) {
        if (is_allowed(row, column, (uint8_t)digit)) {
            guesses++;
            grid[row][column] = (uint8_t)digit;
            solutions += count_solutions(cell + 1);
            grid[row][column] = 0;
        }
    }
    return solutions;
}

int main(void) {
    int solutions = 0;
    for (int puzzle = 0; puzzle < 200; puzzle++) {
        make_puzzle(46);
        solutions += count_solutions(0);
    }
    printf("%d\n%d\n", solutions, guesses);
    return 0;
}
