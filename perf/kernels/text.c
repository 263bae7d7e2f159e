// Word counts, case folding and substring search over generated prose: loops over bytes.
#include <stdint.h>
#include <stdio.h>

enum { SIZE = 500000 };
static const char LETTERS[] = "eeettaaooiinnsshrdlcumwTAS    .\n";

static uint8_t text[SIZE];
static uint8_t folded[SIZE];
static int buckets[1024];
static uint32_t seed = 99;

static void write_prose(void) {
    for (int i = 0; i < SIZE; i++) {
        seed = seed * 1664525 + 1013904223;
        text[i] = LETTERS[seed >> 27];
    }
}

static void fold_case(uint8_t *to, const uint8_t *from, int length) {
    for (int i = 0; i < length; i++) {
        uint8_t c = from[i];
        to[i] = c >= 'A' && c <= 'Z' ? c + 32 : c;
    }
}

// Counts the words, and adds each to the bucket of its FNV-1a hash.
static int count_words(const uint8_t *s, int length) {
    int words = 0;
    int i = 0;
    while (i < length) {
        int start = i;
        uint32_t hash = 2166136261u;
        while (i < length && s[i] >= 'a' && s[i] <= 'z') {
            hash = (hash ^ s[i]) * 16777619;
            i++;
        }
        if (i > start) {
            buckets[hash % 1024]++;
            words++;
        }
        i++;
    }
    return words;
}

static int occurrences(const uint8_t *s, int length, const char *pattern, int pattern_length) {
    int count = 0;
    for (int i = 0; i < length - pattern_length + 1; i++) {
        int j = 0;
        while (j < pattern_length && s[i + j] == (uint8_t)pattern[j]) j++;
        if (j == pattern_length) count++;
    }
    return count;
}

int main(void) {
    int words = 0;
    int matches = 0;
    for (int round = 0; round < 60; round++) {
        write_prose();
        fold_case(folded, text, SIZE);
        words += count_words(folded, SIZE);
        matches += occurrences(folded, SIZE, "the ", 4) + occurrences(folded, SIZE, "stone", 5);
    }
    int busiest = 0;
    for (int i = 0; i < 1024; i++) busiest = busiest > buckets[i] ? busiest : buckets[i];
    printf("%d\n%d\n%d\n", words, matches, busiest);
    return 0;
}
