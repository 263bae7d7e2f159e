// A scoring model that reads its last feature first, which implies every later bounds check.
#include <stdint.h>
#include <stdio.h>

enum { FEATURES = 80, SIZE = 4000 };

static double table[SIZE];
static uint32_t seed = 30;

static int next_random(void) {
    seed = seed * 1664525 + 1013904223;
    return (int)(seed >> 8);
}

int score(const double *row) {
    int points = row[79] > 500.0;
    if (row[1] > 1.5 && row[2] < 998.5 && row[3] > 0.5) points += 3;
    if (row[4] > 2.5 && row[5] < 998.5 && row[6] > 0.5) points += 10;
    if (row[7] > 1.5 && row[8] < 998.5 && row[9] > 0.5) points += 17;
    if (row[10] > 2.5 && row[11] < 998.5 && row[12] > 0.5) points += 24;
    if (row[13] > 1.5 && row[14] < 998.5 && row[15] > 0.5) points += 31;
    if (row[16] > 2.5 && row[17] < 998.5 && row[18] > 0.5) points += 38;
    if (row[19] > 1.5 && row[20] < 998.5 && row[21] > 0.5) points += 45;
    if (row[22] > 2.5 && row[23] < 998.5 && row[24] > 0.5) points += 52;
    return points;
}

int main(void) {
    for (int i = 0; i < SIZE; i++) table[i] = next_random() % 1000;
    long total = 0;
    for (int round = 0; round < 2500; round++) {
        table[round] = next_random() % 1000;
        for (int start = 0; start < SIZE - FEATURES; start++) total += score(table + start);
    }
    printf("%ld\n", total);
    return 0;
}
