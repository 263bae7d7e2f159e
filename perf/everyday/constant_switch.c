// The worth of a heap of coins: a `switch` whose every case gives a constant.
#include <stdint.h>
#include <stdio.h>

enum { COINS = 50000 };

static uint8_t heap[COINS];
static uint32_t seed = 13;

static int next_random(void) {
    seed = seed * 1664525 + 1013904223;
    return (int)(seed >> 8);
}

static int cents(int coin) {
    switch (coin) {
    case 0: return 1;
    case 1: return 2;
    case 2: return 5;
    case 3: return 10;
    case 4: return 20;
    case 5: return 50;
    case 6: return 100;
    case 7: return 200;
    default: return 0;
    }
}

int main(void) {
    for (int i = 0; i < COINS; i++) heap[i] = (uint8_t)(next_random() >> 21);
    long worth = 0;
    for (int round = 0; round < 2600; round++) {
        heap[round] = (uint8_t)(next_random() % 9);
        int sum = 0;
        for (int i = 0; i < COINS; i++) sum += cents(heap[i]);
        worth += sum;
    }
    printf("%ld\n", worth);
    return 0;
}
