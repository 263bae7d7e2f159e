// Double buffering: loops that copy, move and fill bytes.
#include <stdint.h>
#include <stdio.h>

enum { WIDTH = 320, PIXELS = WIDTH * 200 };

static uint8_t canvas[PIXELS];
static uint8_t screen[PIXELS];
static uint32_t seed = 14;

static int next_random(void) {
    seed = seed * 1664525 + 1013904223;
    return (int)(seed >> 8);
}

int main(void) {
    uint32_t hash = 0;
    for (int frame = 0; frame < 36000; frame++) {
        if (frame % 4 == 0) {
            // Scrolls up by a line.
            for (int i = 0; i < PIXELS - WIDTH; i++) canvas[i] = canvas[i + WIDTH];
            uint8_t shade = (uint8_t)next_random();
            for (int i = PIXELS - WIDTH; i < PIXELS; i++) canvas[i] = shade;
        }
        canvas[next_random() % PIXELS] = (uint8_t)frame;
        for (int i = 0; i < PIXELS; i++) screen[i] = canvas[i];
        hash = hash * 31 + screen[next_random() % PIXELS];
    }
    printf("%u\n", hash);
    return 0;
}
