// Loops that step pointers, or test a counter before its step, at lengths around those of a vector.
#include <stdio.h>

#define APART __attribute__((noinline))

APART void copy(char *to, const char *from, int n) { while (n--) *to++ = *from++; }
APART int add(int *to, const int *from, int n) { while (n-- > 0) *to++ += *from++; return n; }
APART int *fill(int *at, int *end, int value) { for (; at < end; at++) *at = value; return at; }
APART void back(short *at, short *start) { while (at != start) { at--; at[1] = at[0]; } }
APART unsigned low_first(const unsigned char *p) { return p[0] | p[1] << 8 | p[2] << 16 | (unsigned)p[3] << 24; }
APART long with_sign(const unsigned char *p) { return p[3] | p[2] << 8 | p[1] << 16 | p[0] << 24; }
APART long either_sign(long x) { long held; *(unsigned long *)&held = x + 1UL; return held >> 1; }

int main(void) {
    unsigned hash = 0;
    for (int n = 0; n < 70; n++) {
        for (int gap = -3; gap <= 18; gap += 3) {
            char bytes[128];
            int words[128];
            short halves[128];
            for (int i = 0; i < 128; i++) bytes[i] = i * 37 + n, words[i] = i * i - n, halves[i] = i * 91;
            copy(bytes + 20 + gap, bytes + 20, n);
            hash += add(words + 20 + gap / 2, words + 20, n - 1);
            hash += fill(words + 30, words + 30 + n / 2 - 2, gap) - words;
            back(halves + 5 + n, halves + 5);
            for (int i = 0; i < 124; i++) {
                const unsigned char *at = (unsigned char *)bytes + i;
                hash = hash * 31 + low_first(at) + (with_sign(at) >> 20) + words[i] + halves[i];
            }
        }
    }
    printf("%u %ld\n", hash, either_sign(-9));
    return 0;
}
