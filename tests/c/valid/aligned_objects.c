#include <stdalign.h>
#include "include/show.h"

struct line { char c; } __attribute__((aligned(64)));
char odd = 1;
alignas(256) char data = 2;
char zeroed __attribute__((aligned(4096)));
static const alignas(32) char constant[3] = "ab";
struct line lines[2];

/* Through a volatile, so that the answer is not taken from the declaration. */
static int misaligned(const void *p, unsigned long alignment) {
    volatile unsigned long address = (unsigned long)p;
    return address % alignment;
}

static int frames(int depth, int b, int c, int d, int e, int f, int on_stack) {
    char pad[3] = {1};
    alignas(16) char small = 1;
    alignas(128) int large = on_stack;
    struct line line = {2};
    int wrong = misaligned(pad, 1) + misaligned(&small, 16) + misaligned(&large, 128) + misaligned(&line, 64);
    if (depth) wrong += frames(depth - 1, b, c, d, e, f, on_stack + 1);
    return wrong + (large != on_stack) + (line.c != 2);
}

static int with_run_time_size(int n) {
    char first[n];
    struct line many[n];
    alignas(32) char fixed = 0;
    return misaligned(first, 1) + misaligned(many, 64) + misaligned(&fixed, 32);
}

int main(void) {
    static alignas(512) short kept;
    INT(misaligned(&data, 256)); INT(misaligned(&zeroed, 4096)); INT(misaligned(constant, 32));
    INT(misaligned(&lines[1], 64)); INT(misaligned(&kept, 512)); INT(misaligned(&(struct line){0}, 64));
    INT(frames(5, 0, 0, 0, 0, 0, 7)); INT(with_run_time_size(1) + with_run_time_size(19));
    LAYOUT(data); LAYOUT(lines); INT(alignof(long));
    return 0;
}
