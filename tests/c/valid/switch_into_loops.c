#include "include/show.h"

/* Duff's device. */
static int sum(const int *from, int count) {
    int total = 0, rounds = (count + 3) / 4;
    switch (count % 4) {
    case 0: do { total += *from++;
    case 3:      total += *from++;
    case 2:      total += *from++;
    case 1:      total += *from++;
            } while (--rounds);
    }
    return total;
}

#define YIELD(value) do { state = __LINE__; return value; case __LINE__:; } while (0)
static int next(void) {
    static int state, i, j;
    switch (state) {
    case 0:
        for (i = 1; i < 4; i++) {
            for (j = 0; j < i; j++) YIELD(i * 10 + j);
            if (i == 2) YIELD(-1);
            else YIELD(-2);
        }
    }
    return 0;
}

static int break_leaves_the_loop(int n) {
    switch (n) {
        while (n < 10) { case 1: n += 4; if (n == 5) break; continue; case 2: n = 20; }
        n += 100;
        if (0) { default: n = -n; }
    }
    return n;
}

int main(void) {
    int values[] = {1, 2, 4, 8, 16, 32, 64, 128, 256};
    for (int n = 1; n <= 9; n++) printf("%d ", sum(values, n));
    for (int value; (value = next());) printf("%d ", value);
    INT(break_leaves_the_loop(1)); INT(break_leaves_the_loop(2)); INT(break_leaves_the_loop(3));
    return 0;
}
