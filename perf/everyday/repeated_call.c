// A costly pure function, called again with the same arguments, in one expression and in a loop.
#include <stdint.h>
#include <stdio.h>

enum { BLOCK = 16 };

static uint32_t block[BLOCK];
static uint32_t seed = 25;

static int next_random(void) {
    seed = seed * 1664525 + 1013904223;
    return (int)(seed >> 8);
}

static uint32_t stretch(uint32_t key, uint32_t salt) {
    for (int round = 0; round < 12; round++) {
        key = (key ^ key >> 15) * 0x2C1B3C6D + salt;
        salt = (salt ^ salt >> 12) * 0x297A2D39 + key;
        key = (key ^ key >> 13) * 0x1B873593 + salt;
        salt = (salt ^ salt >> 16) * 0x45D9F3B + key;
        key ^= salt << 7 | salt >> 25;
        salt ^= key << 11 | key >> 21;
    }
    return key;
}

int main(void) {
    uint32_t hash = 0;
    for (int message = 0; message < 600000; message++) {
        uint32_t key = next_random();
        uint32_t salt = message;
        hash += stretch(key, salt) >> 16 ^ (stretch(key, salt) & 0xFFFF);
        for (int i = 0; i < BLOCK; i++) block[i] = block[i] * 3 + stretch(salt, key) + i;
    }
    for (int i = 0; i < BLOCK; i++) hash = hash * 31 + block[i];
    printf("%u\n", hash);
    return 0;
}
