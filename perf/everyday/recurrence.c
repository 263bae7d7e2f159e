// Delays that double with each attempt: every round reads the element that the last one wrote.
#include <stdint.h>
#include <stdio.h>

enum { ATTEMPTS = 24 };

static int delays[ATTEMPTS];
static uint32_t seed = 21;

static int next_random(void) {
    seed = seed * 1664525 + 1013904223;
    return (int)(seed >> 8);
}

void back_off(int schedule[ATTEMPTS]) {
    for (int attempt = 1; attempt < ATTEMPTS; attempt++) schedule[attempt] = 2 * schedule[attempt - 1];
}

int main(void) {
    long waited = 0;
    for (int request = 0; request < 8000000; request++) {
        int random = next_random();
        delays[0] = random & 127;
        back_off(delays);
        waited += delays[8 + (random >> 20)];
    }
    printf("%ld\n", waited);
    return 0;
}
