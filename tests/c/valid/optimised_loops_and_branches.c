/* What the -O2 passes may assume of Si, and may not of C. */
#include <stdarg.h>
#include <sys/mman.h>
#include "include/show.h"

#define APART __attribute__((noinline)) static
#define EACH(i, n) for (int i = 0; i < (n); i++)

static volatile int opaque_zero;
static unsigned long hash;
static _Alignas(32) unsigned char memory[1024];

static void mix(unsigned long value) { hash = hash * 31 + value; }
static void refill(void) { EACH(i, COUNT(memory)) memory[i] = i * i / 3 + 1; }
static void absorb(void) { EACH(i, COUNT(memory)) mix(memory[i]); refill(); }

/* Pointers that overlap, with different types and at any byte. */
APART void add_ints(int *to, const int *from, int n) { EACH(i, n) to[i] += from[i]; }
APART void add_ints_down(int *to, const int *from, int n) { for (int i = n - 1; i >= 0; i--) to[i] += from[i]; }
APART void widen(int *to, const unsigned char *from, int n) { EACH(i, n) to[i] = from[i] + 1; }
APART void narrow_down(char *to, const short *from, long n) { while (n-- > 0) to[n] = from[n] >> 3; }
APART void add_fixed(short *to, const long *from, int n) { EACH(i, n) to[i] += *from >> 48; }
APART void sum_into(long *sum, const short *from, int n) { EACH(i, n) *sum += from[i]; }
APART void running(int *to, char *other, int n) { for (int i = 1; i < n; i++) { to[i] += to[i - 1]; other[i] ^= 1; } }
APART void shifted(char *p, int n) { EACH(i, n) ((int *)(p + 2))[i] = ((int *)p)[i] + 1; }
APART void shifted_back(char *p, int n) { EACH(i, n) ((int *)p)[i] = ((int *)(p + 2))[i] + 1; }
APART int part_of(int *p, int i) { p[i] = -1; ((char *)p)[4 * i + 3] = 0; ((short *)(p + i))[2] = 7; return p[i]; }
APART int overwritten(int *p, short *q) { *p = 0x10002; int seen = q[1]; *p = 3; return seen; }
APART unsigned word(const unsigned char *p, short *q) {
    unsigned low = p[0] | p[1] << 8;
    *q = 0x1234;
    return low + (p[0] | p[1] << 8 | p[2] << 16 | (unsigned)p[3] << 24);
}

static void overlaps(void) {
    unsigned char *middle = memory + 400;
    for (int far = -36; far <= 36; far++) {
        int n = 37 + opaque_zero;
        add_ints((int *)(middle + far), (int *)middle, n); absorb();
        add_ints_down((int *)(middle + far), (int *)middle, n); absorb();
        widen((int *)middle, middle + 5 * far, n); absorb();
        narrow_down((char *)middle + 3 * far, (short *)middle, n); absorb();
        add_fixed((short *)middle, (long *)(middle + 3 * far), n); absorb();
        sum_into((long *)(middle + far), (short *)middle, n); absorb();
        running((int *)middle, (char *)middle + far, n); absorb();
        mix(word(middle, (short *)(middle + far)));
    }
    shifted((char *)middle, 40); absorb();
    shifted_back((char *)middle, 40); absorb();
    HEX(hash); HEX(part_of((int *)middle, 3)); INT(overwritten((int *)middle, (short *)middle));
}

/* Indices that wrap, or are below zero. */
APART void by_byte(int *p, unsigned char at, int n) { EACH(i, n) p[at++] += i; }
APART void by_signed_byte(int *p, signed char at, int n) { EACH(i, n) { p[at] += p[(signed char)(at - 1)]; at++; } }
APART void by_unsigned(int *p, unsigned from, unsigned back, unsigned n) { for (unsigned i = from; i != from + n; i++) p[i + back] += i; }
APART void by_unsigned_sum(int *p, unsigned back, unsigned n) { for (unsigned i = 5; i < n; i++) p[i + back] += p[i - 4]; }
APART void below_zero(int *p, int from, int offset, int n) { for (int i = from; i < n; i++) p[i + offset] += p[i - 3] + i; }
APART void from_zero(int *p, int offset, int n) { EACH(i, n) p[i + offset] += p[i - 50] ^ i; }
APART void past_int(int *p, int from, int offset, int n) { EACH(i, n) p[(from + i) + offset] += i; }

static void indices(void) {
    int *all = (int *)memory, *middle = all + 128, n = 40 + opaque_zero;
    by_byte(all, 240, n); absorb(); HEX(hash);
    by_signed_byte(middle, 110, n); absorb(); HEX(hash);
    by_unsigned(all, -20u, 20, n); by_unsigned_sum(all, -5u, n); absorb(); HEX(hash);
    below_zero(middle, -30, -40, n); below_zero(middle, -30, 2, n); from_zero(middle, -20, n); absorb(); HEX(hash);
    past_int(middle, 2147483640, -2147483647, n); absorb(); HEX(hash);
}

/* Loops that step pointers. */
APART short *copy_on(short *to, const short *from, int n) { while (n--) *to++ = *from++ + 1; return to; }
APART short *copy_back(short *to, const short *from, unsigned long n) { while (n--) *--to = *--from + 1; return to; }
APART long sum_to(const int *p, const int *end) { long sum = 0; for (; p < end; p++) sum += *p; return sum; }
APART int sum_pairs(const int *p, int n) { int sum = 0; for (; n > 0; n -= 2, p += 2) sum += p[0] ^ p[1]; return sum; }
APART void prefix(int *p, int n) { for (int i = 0; i < n; i++, p++) p[1] += p[0]; }
APART int count_true(const _Bool *flags, _Bool *to, unsigned n) {
    int count = 0;
    for (unsigned i = 0; i < n; i++) { count += flags[i]; to[i] = !flags[i]; }
    return count;
}

static void steps(void) {
    short *middle = (short *)memory + 200;
    _Bool flags[70], inverse[70] = {0};
    EACH(i, 70) flags[i] = i % 3;
    EACH(n, 70) {
        mix(copy_on(middle + n % 19 - 9, middle, n) - middle); mix(copy_back(middle + n % 19 - 9, middle, n) - middle);
        mix(sum_to((int *)memory, (int *)memory + n)); mix(sum_pairs((int *)memory, n));
        prefix((int *)memory, n); absorb();
        mix(count_true(flags, inverse, n)); mix(inverse[n / 2]);
    }
    HEX(hash);
}

/* No load may run early or read further, as the page after these is out of bounds. */
APART int if_any(const int *p, int n) { int x = 0; EACH(i, 4) x += i < n ? p[i] : 1; return x; }
APART int before(const int *p, int c) { int x = p[1]; return c ? x + p[0] : x; }
APART int if_given(const int *p, int n) { int x = 0; EACH(i, n) if (p) x += *p; else return -1; return x; }
APART int three_bytes(const unsigned char *p) { return p[0] | p[1] << 8 | p[2] << 16; }
APART void add_if_any(int *sum, const int *p, int n) { EACH(i, n) *sum += p[i]; }

static void edges(void) {
    char *page = mmap(0, 3 * 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(page += 4096, 4096, PROT_READ | PROT_WRITE);
    int *end = (int *)(page + 4096), sum = 0;
    EACH(i, 1024) end[-1 - i] = i + 0x1020300;
    INT(if_any(end - 2, 2)); INT(before((int *)page - 1, opaque_zero)); INT(if_given(0, 3 + opaque_zero));
    HEX(three_bytes((unsigned char *)end - 3));
    add_if_any(0, end, opaque_zero);
    EACH(n, 40) { add_if_any(&sum, end - n, n); add_ints(end - n, (int *)page, n); add_ints_down((int *)page, end - n, n); }
    INT(sum);
}

/* Each volatile access happens, as does each side effect of a test. */
static volatile int port;
APART int read_port(int n) { int sum = 0; EACH(i, n) sum += port; return sum; }
APART int tests_port(volatile int *p) {
    if (p[0]++ == 1) return 1; else if (p[0]++ == 3) return 2; else if (p[0]++ == 5) return 3;
    else if (p[0]++ == 7) return 4; else if (p[0]++ == 9) return 5; else if (p[0]++ == 11) return 6;
    return 0;
}
APART int tests_then_steps(int x) {
    if (x++ == 1) return 1; else if (x == 3) return 2; else if (x == 4) return 3; else if (x == 5) return 4;
    else if (x == 6) return 5; else if (x == 7) return 6;
    return 0;
}
APART void bumps(volatile int *p, int *plain, int n) { EACH(i, n) { *p += 1; *plain += *p; } }
APART int between(int *plain, volatile int *p) { *plain = 1; int seen = *p; *plain = 2; return seen; }

static void volatiles(void) {
    int cell = 1;
    EACH(i, 8) { port = i; mix(tests_port(&port)); mix(tests_then_steps(i)); mix(read_port(3)); port++; mix(read_port(3)); }
    bumps(&cell, &cell, 5 + opaque_zero);
    HEX(hash); INT(cell); INT(between(&cell, &cell));
}

/* Flow that only `goto` and falling through can make. */
APART int words(const char *text, int state) {
    int count = 0;
    if (state == 2) goto quoted;
    for (;; text++) {
        if (!*text) return count * 4 + state;
        switch (state) {
        case 0: if (*text == ' ') break; count++; state = 1; /* falls through */
        case 1: if (*text == '"') state = 2; else if (*text == ' ') state = 0; break;
        case 2: quoted: if (*text == '\\') state = 3; else if (*text == '"') state = 1; break;
        default: state = 2; continue;
        }
        count += 100;
    }
}
APART long leaves_from_within(const long *p, long n, long k, long j) {
    long sum = 0, i = 0;
    if (n == 0) goto leave;
    for (;;) {
        sum += p[i];
        if (sum > 20) { leave: j = j * sum + p[1]; return p[j + k]; }
        if (++i >= n) return sum;
    }
}
APART int enters_within(int *p, int n, int skip) {
    int i = 0;
    if (skip) goto second;
    for (; i < n; i++) { p[0] += i; second: p[1] += p[0]; }
    return p[1];
}

static void flow(void) {
    long numbers[64];
    int pair[2] = {1, 2};
    EACH(i, 64) numbers[i] = i;
    EACH(state, 4) INT(words("a \"b \\\" c\"d  e", state));
    EACH(n, 3) INT(leaves_from_within(numbers, 5 * n, 5, 2));
    INT(enters_within(pair, 5, opaque_zero)); INT(enters_within(pair, 5, !opaque_zero));
}

/* Switches that choose addresses, which a table of plain bytes cannot hold. */
static int twice(int x) { return 2 * x; }
static int square(int x) { return x * x; }
APART const char *name(unsigned char x) {
    switch (x) { case 0: return "zero"; case 1: return "one"; case 2: return "two"; case 4: return 0; default: return "many"; }
}
APART int (*action(long x))(int) {
    switch (x) { case -1: return twice; case 0: return square; case 1: return twice; case 2: return square; default: return 0; }
}
APART char *mark(char x) {
    switch (x) { case -2: return (char *)8; case -1: return 0; case 0 ... 2: return (char *)-1; default: return (char *)24; }
}

static void switches(void) {
    for (int x = -2; x < 6; x++) {
        printf("%s %d %ld\n", name(x) ? name(x) : "none", action(x) ? action(x)(x + 5) : -1, (long)mark(x));
    }
    INT(action(1L << 32) == 0);
}

/* Calls that are repeated, or small enough to inline once they are optimised. */
static int total, *alias = &total;
APART int sum_of(const int *p, int n) { int sum = 0; EACH(i, n) sum += p[i]; return sum; }
APART int counted(int x) { static int calls; return x + calls++; }
APART int through_global(int n) { int sum = 0; EACH(i, n) sum += *alias; return sum; }
static int second(int n, ...) { va_list list; va_start(list, n); n += va_arg(list, int); va_end(list); return n; }

static void calls(int n) {
    int local[3] = {1, 2, 3}, sum = sum_of(local, n);
    ((char *)local)[5] = 1;
    INT(sum_of(local, n) - sum); INT(counted(n) * counted(n));
    EACH(i, n) { sum += through_global(n) + second(n, i); total++; }
    EACH(i, n) { sum += sum_of(&total, 1); *(short *)alias += 2; }
    INT(sum);
}

int main(void) {
    refill();
    overlaps(); indices(); steps(); edges(); volatiles(); flow(); switches(); calls(3 + opaque_zero);
    return 0;
}
