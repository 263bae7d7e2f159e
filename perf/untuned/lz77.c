// Compression with hash chains, then expansion and a CRC-32 of the result.
#include <stdint.h>
#include <stdio.h>

enum { SIZE = 60000, MIN_MATCH = 4, MAX_MATCH = 127 };

static uint8_t original[SIZE];
static uint8_t packed[SIZE];
static uint8_t restored[SIZE];
static int head[4096];
static int previous[SIZE];
static uint32_t seed = 1818;

static int next_random(void) {
    seed = seed * 1664525 + 1013904223;
    return (int)(seed >> 8);
}

static int min(int a, int b) { return a < b ? a : b; }

static void write_words(uint8_t *text, int count) {
    int at = 0;
    while (at < count) {
        int word = next_random();
        word %= 1 + next_random() % 500;
        for (int i = 0, letters = min(3 + word % 8, count - at); i < letters; i++) {
            text[at++] = i == 0 ? ' ' : 'a' + word * (i + 7) / i % 26;
        }
    }
}

static int hash_at(const uint8_t *s, int at) { return (s[at] * 961 + s[at + 1] * 31 + s[at + 2]) & 4095; }

// A byte under 128 stands for itself. Any other holds a length, and two bytes of distance follow it.
static int compress(uint8_t *to, const uint8_t *from, int count) {
    for (int i = 0; i < 4096; i++) head[i] = -1;
    int size = 0;
    int at = 0;
    while (at < count) {
        int limit = min(MAX_MATCH, count - at);
        int longest = 0;
        int distance = 0;
        if (limit >= MIN_MATCH) {
            int hash = hash_at(from, at);
            int candidate = head[hash];
            previous[at] = candidate;
            head[hash] = at;
            for (int attempt = 0; attempt < 16 && candidate >= 0; attempt++) {
                int length = 0;
                while (length < limit && from[candidate + length] == from[at + length]) length++;
                if (length > longest) {
                    longest = length;
                    distance = at - candidate;
                }
                candidate = previous[candidate];
            }
        }
        if (longest >= MIN_MATCH) {
            to[size++] = (uint8_t)(128 + longest);
            to[size++] = (uint8_t)distance;
            to[size++] = (uint8_t)(distance >> 8);
            at += longest;
        } else {
            to[size++] = from[at++];
        }
    }
    return size;
}

static void expand(uint8_t *to, const uint8_t *from, int count) {
    int size = 0;
    int at = 0;
    while (at < count) {
        if (from[at] < 128) {
            to[size++] = from[at++];
        } else {
            int length = from[at] - 128;
            int distance = from[at + 1] | from[at + 2] << 8;
            for (int i = size; i < size + length; i++) to[i] = to[i - distance];
            size += length;
            at += 3;
        }
    }
}

static uint32_t crc32(uint32_t crc, const uint8_t *data, int count) {
    crc = ~crc;
    for (int i = 0; i < count; i++) {
        crc ^= data[i];
        for (int bit = 0; bit < 8; bit++) crc = crc & 1 ? crc >> 1 ^ 0xEDB88320 : crc >> 1;
    }
    return ~crc;
}

int main(void) {
    int total = 0;
    uint32_t crc = 0;
    for (int round = 0; round < 80; round++) {
        write_words(original, SIZE);
        int size = compress(packed, original, SIZE);
        expand(restored, packed, size);
        total += size;
        crc = crc32(crc, restored, SIZE);
    }
    printf("%d\n%u\n", total, crc);
    return 0;
}
