// SHA-256 compression over a buffer, again and again: rotations, and many values live at once.
#include <stdint.h>
#include <stdio.h>

enum { SIZE = 65536 };

static uint8_t message[SIZE];
static uint32_t round_constants[64];

static uint32_t rotate(uint32_t x, int n) { return (x >> n) | (x << (32 - n)); }

static void compress(uint32_t *state, const uint8_t *block) {
    uint32_t w[64];
    for (int i = 0; i < 16; i++) {
        w[i] = (uint32_t)block[4 * i] << 24 | (uint32_t)block[4 * i + 1] << 16
            | (uint32_t)block[4 * i + 2] << 8 | (uint32_t)block[4 * i + 3];
    }
    for (int i = 16; i < 64; i++) {
        uint32_t s0 = rotate(w[i - 15], 7) ^ rotate(w[i - 15], 18) ^ (w[i - 15] >> 3);
        uint32_t s1 = rotate(w[i - 2], 17) ^ rotate(w[i - 2], 19) ^ (w[i - 2] >> 10);
        w[i] = w[i - 16] + s0 + w[i - 7] + s1;
    }
    uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
    uint32_t e = state[4], f = state[5], g = state[6], h = state[7];
    for (int i = 0; i < 64; i++) {
        uint32_t t1 = h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + ((e & f) ^ (~e & g)) + round_constants[i] + w[i];
        uint32_t t2 = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
        h = g;
        g = f;
        f = e;
        e = d + t1;
        d = c;
        c = b;
        b = a;
        a = t1 + t2;
    }
    state[0] += a;
    state[1] += b;
    state[2] += c;
    state[3] += d;
    state[4] += e;
    state[5] += f;
    state[6] += g;
    state[7] += h;
}

int main(void) {
    // Arbitrary constants cost the same as the standard's.
    for (int i = 0; i < 64; i++) round_constants[i] = (uint32_t)(i + 1) * 2654435761u;
    for (int i = 0; i < SIZE; i++) message[i] = (uint8_t)(i * 7 + i / 251);
    uint32_t state[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    for (int round = 0; round < 1200; round++) {
        for (int block = 0; block < SIZE / 64; block++) compress(state, message + 64 * block);
    }
    for (int i = 0; i < 8; i++) printf("%u\n", state[i]);
    return 0;
}
