// Four hashes that take turns: more live variables than registers, but few in any one loop.
#include <stdint.h>
#include <stdio.h>

enum { WORDS = 1000 };

static uint64_t message[WORDS];
static uint32_t seed = 28;

static int next_random(void) {
    seed = seed * 1664525 + 1013904223;
    return (int)(seed >> 8);
}

int main(void) {
    for (int i = 0; i < WORDS; i++) message[i] = next_random();
    uint64_t a0 = next_random();
    uint64_t a1 = next_random();
    uint64_t a2 = next_random();
    uint64_t a3 = next_random();
    uint64_t a4 = next_random();
    uint64_t a5 = next_random();
    uint64_t b0 = next_random();
    uint64_t b1 = next_random();
    uint64_t b2 = next_random();
    uint64_t b3 = next_random();
    uint64_t b4 = next_random();
    uint64_t b5 = next_random();
    uint64_t c0 = next_random();
    uint64_t c1 = next_random();
    uint64_t c2 = next_random();
    uint64_t c3 = next_random();
    uint64_t c4 = next_random();
    uint64_t c5 = next_random();
    uint64_t d0 = next_random();
    uint64_t d1 = next_random();
    uint64_t d2 = next_random();
    uint64_t d3 = next_random();
    uint64_t d4 = next_random();
    uint64_t d5 = next_random();
    for (int pass = 0; pass < 4000; pass++) {
        for (int i = 0; i < WORDS; i++) {
            a0 = (a0 + message[i]) ^ a5;
            a1 = (a1 + message[i]) ^ a0;
            a2 = (a2 + message[i]) ^ a1;
            a3 = (a3 + message[i]) ^ a2;
            a4 = (a4 + message[i]) ^ a3;
            a5 = (a5 + message[i]) ^ a4;
            a0 = (a0 ^ message[i]) + a5;
            a1 = (a1 ^ message[i]) + a0;
            a2 = (a2 ^ message[i]) + a1;
            a3 = (a3 ^ message[i]) + a2;
            a4 = (a4 ^ message[i]) + a3;
            a5 = (a5 ^ message[i]) + a4;
        }
        for (int i = 0; i < WORDS; i++) {
            b0 = (b0 + message[i]) ^ b5;
            b1 = (b1 + message[i]) ^ b0;
            b2 = (b2 + message[i]) ^ b1;
            b3 = (b3 + message[i]) ^ b2;
            b4 = (b4 + message[i]) ^ b3;
            b5 = (b5 + message[i]) ^ b4;
            b0 = (b0 ^ message[i]) + b5;
            b1 = (b1 ^ message[i]) + b0;
            b2 = (b2 ^ message[i]) + b1;
            b3 = (b3 ^ message[i]) + b2;
            b4 = (b4 ^ message[i]) + b3;
            b5 = (b5 ^ message[i]) + b4;
        }
        for (int i = 0; i < WORDS; i++) {
            c0 = (c0 + message[i]) ^ c5;
            c1 = (c1 + message[i]) ^ c0;
            c2 = (c2 + message[i]) ^ c1;
            c3 = (c3 + message[i]) ^ c2;
            c4 = (c4 + message[i]) ^ c3;
            c5 = (c5 + message[i]) ^ c4;
            c0 = (c0 ^ message[i]) + c5;
            c1 = (c1 ^ message[i]) + c0;
            c2 = (c2 ^ message[i]) + c1;
            c3 = (c3 ^ message[i]) + c2;
            c4 = (c4 ^ message[i]) + c3;
            c5 = (c5 ^ message[i]) + c4;
        }
        for (int i = 0; i < WORDS; i++) {
            d0 = (d0 + message[i]) ^ d5;
            d1 = (d1 + message[i]) ^ d0;
            d2 = (d2 + message[i]) ^ d1;
            d3 = (d3 + message[i]) ^ d2;
            d4 = (d4 + message[i]) ^ d3;
            d5 = (d5 + message[i]) ^ d4;
            d0 = (d0 ^ message[i]) + d5;
            d1 = (d1 ^ message[i]) + d0;
            d2 = (d2 ^ message[i]) + d1;
            d3 = (d3 ^ message[i]) + d2;
            d4 = (d4 ^ message[i]) + d3;
            d5 = (d5 ^ message[i]) + d4;
        }
    }
    printf("%lu\n", a0 ^ a1 ^ a2 ^ a3 ^ a4 ^ a5);
    printf("%lu\n", b0 ^ b1 ^ b2 ^ b3 ^ b4 ^ b5);
    printf("%lu\n", c0 ^ c1 ^ c2 ^ c3 ^ c4 ^ c5);
    printf("%lu\n", d0 ^ d1 ^ d2 ^ d3 ^ d4 ^ d5);
    return 0;
}
