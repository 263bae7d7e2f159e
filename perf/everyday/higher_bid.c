// The sum of the higher of two bids: a maximum of doubles, written with `?:`.
#include <stdint.h>
#include <stdio.h>

enum { LOTS = 50000 };

static double ours[LOTS];
static double theirs[LOTS];
static uint32_t seed = 12;

static int next_random(void) {
    seed = seed * 1664525 + 1013904223;
    return (int)(seed >> 8);
}

int main(void) {
    for (int lot = 0; lot < LOTS; lot++) {
        ours[lot] = next_random() % 4000 / 8.0;
        theirs[lot] = next_random() % 4000 / 8.0;
    }
    double takings = 0.0;
    for (int round = 0; round < 1600; round++) {
        for (int lot = 0; lot < LOTS; lot++) {
            double bid = ours[lot];
            double rival = theirs[lot];
            takings += bid > rival ? bid : rival;
        }
    }
    printf("%ld\n", (long)takings);
    return 0;
}
