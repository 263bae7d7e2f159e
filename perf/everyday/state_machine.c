// A decoder of frames: a `switch` in a loop, whose cases set the next state to a constant.
#include <stdint.h>
#include <stdio.h>

enum { TAG, SHORT_BODY, LONG_BODY, TRAILER };
enum { SIZE = 1000 };

static uint8_t stream[SIZE];
static uint32_t seed = 22;

static int next_random(void) {
    seed = seed * 1664525 + 1013904223;
    return (int)(seed >> 8);
}

// The offset after the first trailer that is zero.
int message_end(const uint8_t *data, int at) {
    int state = TAG;
    for (;;) {
        switch (state) {
        case TAG:
            if (data[at] >= 200) state = LONG_BODY;
            else state = SHORT_BODY;
            at++;
            break;
        case SHORT_BODY:
            at++;
            state = TRAILER;
            break;
        case LONG_BODY:
            at += 4;
            state = TAG;
            break;
        case TRAILER:
            if (data[at] == 0) return at + 1;
            at++;
            state = TAG;
            break;
        }
    }
}

int main(void) {
    for (int i = 0; i < SIZE - 20; i++) stream[i] = (uint8_t)(1 + next_random() % 255);
    long total = 0;
    for (int round = 0; round < 300000; round++) total += message_end(stream, next_random() % 16);
    printf("%ld\n", total);
    return 0;
}
