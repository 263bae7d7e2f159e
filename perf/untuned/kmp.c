// Motifs and palindromes in a random genome, by the methods of Knuth, Morris and Pratt, and of Manacher.
#include <stdint.h>
#include <stdio.h>

enum { SIZE = 100000 };
static const char BASES[] = "ACGT";

static char genome[SIZE];
static int radius[SIZE];
static uint32_t seed = 1717;

static int next_random(void) {
    seed = seed * 1664525 + 1013904223;
    return (int)(seed >> 8);
}

static int min(int a, int b) { return a < b ? a : b; }

// `border[i]` is the length of the longest proper prefix of the first `i + 1` bytes that also ends them.
static void find_borders(const char *pattern, int length, int *border) {
    int k = 0;
    border[0] = 0;
    for (int i = 1; i < length; i++) {
        while (k > 0 && pattern[i] != pattern[k]) k = border[k - 1];
        if (pattern[i] == pattern[k]) k++;
        border[i] = k;
    }
}

static int count_matches(const char *text, int length, const char *pattern, int pattern_length) {
    int border[16];
    find_borders(pattern, pattern_length, border);
    int matches = 0;
    int k = 0;
    for (int i = 0; i < length; i++) {
        while (k > 0 && text[i] != pattern[k]) k = border[k - 1];
        if (text[i] == pattern[k]) k++;
        if (k == pattern_length) {
            matches++;
            k = border[k - 1];
        }
    }
    return matches;
}

// Only those of odd length.
static int count_palindromes(const char *text, int length) {
    int count = 0;
    int centre = 0;
    int right = 0;
    for (int i = 0; i < length; i++) {
        int r = i < right ? min(radius[2 * centre - i], right - i) : 1;
        while (i - r >= 0 && i + r < length && text[i - r] == text[i + r]) r++;
        radius[i] = r;
        count += r;
        if (i + r > right) {
            centre = i;
            right = i + r;
        }
    }
    return count;
}

int main(void) {
    int matches = 0;
    int palindromes = 0;
    for (int round = 0; round < 50; round++) {
        for (int i = 0; i < SIZE; i++) genome[i] = BASES[next_random() >> 22];
        for (int motif = 0; motif < 5; motif++) {
            int start = next_random() % (SIZE - 16);
            matches += count_matches(genome, SIZE, genome + start, 4 + next_random() % 12);
        }
        palindromes += count_palindromes(genome, SIZE);
    }
    printf("%d\n%d\n", matches, palindromes);
    return 0;
}
