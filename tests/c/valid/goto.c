#include "include/show.h"

static int into_for(int start) {
    int i = 5, total = 0;
    if (start) goto middle;
    for (i = 0; i < 8; i++) { total += 100; middle: total += i; }
    return total;
}
static int into_nested(int entry) {
    int i = 1, j = 1, trace = 0;
    if (entry == 1) goto inner;
    if (entry == 2) goto tail;
    while (i < 3) {
        j = 0;
        do { trace += 1; inner: trace *= 2; if (trace > 40) goto done; } while (++j < 2);
    tail:
        i++;
    }
done:
    return trace;
}
static int two_entries(int n, int a, int b) {
    if (n & 1) goto odd;
even:
    { int t = a; a = b; b = t + 1; }
    if (--n <= 0) return a * 100 + b;
odd:
    a += b;
    if (--n > 0) goto even;
    return a * 100 + b;
}
/* Code that looks dead is reached through its label. */
static int into_dead_code(int n) {
    if (n == 1) goto in_if;
    if (n == 2) goto in_while;
    if (n == 3) goto in_else;
    if (n == 4) goto after_return;
    if (0) { in_if: n += 10; } else n += 20;
    while (0) { in_while: n += 30; }
    if (1) n += 100; else { in_else: n += 200; }
    return n;
    { n = 0; after_return: return -n; }
}
static int past_declarations(void) {
    int round = 0, total = 0;
    goto skip;
back:;
    int skipped = 50, array[2] = {1};
    static int kept = 7;
    total += skipped + array[1];
skip:
    skipped = array[1] = 3;
    total += skipped + kept;
    if (round++ < 2) goto back;
    return total;
}
static int own_namespace(int x) {
    typedef int name;
    goto name;
x: return x;
name: x += sizeof(name); goto x;
}

int main(void) {
    INT(into_for(0)); INT(into_for(1)); INT(into_nested(0)); INT(into_nested(1)); INT(into_nested(2));
    INT(two_entries(6, 1, 2)); INT(two_entries(7, 1, 2));
    for (int n = 0; n < 5; n++) INT(into_dead_code(n));
    INT(past_declarations()); INT(own_namespace(1));
    return 0;
}
