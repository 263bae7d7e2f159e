// A checksum of little-endian words, each put together from four neighbouring bytes.
#include <stdint.h>
#include <stdio.h>

enum { OFFSETS = 50000 };

static uint8_t packet[OFFSETS + 3];
static uint32_t seed = 18;

static int next_random(void) {
    seed = seed * 1664525 + 1013904223;
    return (int)(seed >> 8);
}

static uint32_t word_at(const uint8_t *data, int at) {
    return data[at] | (uint32_t)data[at + 1] << 8 | (uint32_t)data[at + 2] << 16 | (uint32_t)data[at + 3] << 24;
}

int main(void) {
    for (int i = 0; i < OFFSETS + 3; i++) packet[i] = (uint8_t)(next_random() >> 8);
    uint32_t checksum = 0;
    for (int round = 0; round < 4000; round++) {
        packet[round] = (uint8_t)checksum;
        for (int at = 0; at < OFFSETS; at++) checksum += word_at(packet, at);
    }
    printf("%u\n", checksum);
    return 0;
}
