// Levenshtein distances between random gene strings: dynamic programming over two rows.
#include <stdint.h>
#include <stdio.h>

enum { LENGTH = 3000 };

static uint32_t seed = 7;

static int min(int a, int b) { return a < b ? a : b; }

static void fill(uint8_t *text, int length) {
    for (int i = 0; i < length; i++) {
        seed = seed * 1664525 + 1013904223;
        text[i] = "ACGT"[seed >> 30];
    }
}

static void next_row(int *row, const int *above, uint8_t letter, const uint8_t *b, int b_length) {
    row[0] = above[0] + 1;
    for (int j = 0; j < b_length; j++) {
        int replace = above[j] + (b[j] == letter ? 0 : 1);
        row[j + 1] = min(replace, min(above[j + 1], row[j]) + 1);
    }
}

static int distance(const uint8_t *a, int a_length, const uint8_t *b, int b_length) {
    int even[LENGTH + 1] = {0};
    int odd[LENGTH + 1] = {0};
    for (int j = 0; j < b_length + 1; j++) even[j] = j;
    for (int i = 0; i < a_length; i++) {
        if (i % 2 == 0) {
            next_row(odd, even, a[i], b, b_length);
        } else {
            next_row(even, odd, a[i], b, b_length);
        }
    }
    return a_length % 2 == 0 ? even[b_length] : odd[b_length];
}

int main(void) {
    uint8_t a[LENGTH];
    uint8_t b[LENGTH];
    int total = 0;
    for (int round = 0; round < 30; round++) {
        fill(a, LENGTH);
        fill(b, LENGTH);
        total += distance(a, LENGTH - 7 * round, b, LENGTH - 3 * round);
        if (round % 10 == 9) printf("%d\n", total);
    }
    return 0;
}
