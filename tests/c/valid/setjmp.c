#include <setjmp.h>
#include <signal.h>
#include "include/show.h"

static jmp_buf outer, inner;
static sigjmp_buf from_handler;
static volatile int seed = 3;

static void dive(int depth, jmp_buf to, int value) {
    volatile char frame[100 + depth];
    frame[0] = depth;
    if (depth) dive(frame[0] - 1, to, value);
    longjmp(to, value);
}

/* Values that do not change after setjmp must survive, though the first path has no more use for them. */
static void unchanged(int parameter) {
    int a = seed * 2, b = seed * 3, c = seed * 5, d = seed * 7, e = seed * 11, f = seed * 13, g = seed * 17;
    double x = seed / 2.0;
    int array[2] = {seed, 4};
    if (setjmp(inner)) {
        printf("%d %d %d %d %d %d %d %d %g %d\n", parameter, a, b, c, d, e, f, g, x, array[seed - 2]);
        return;
    }
    int h = seed + 1, i = seed + 2, j = seed + 3, k = seed + 4, l = seed + 5, m = seed + 6, n = seed + 7, o = seed + 8;
    double y = seed * 1.5;
    int other[2] = {seed, seed};
    printf("first\n");
    printf("%d %d %d %d %d %d %d %d %g %d\n", h, i, j, k, l, m, n, o, y, other[seed - 2]);
    dive(2, inner, 1);
}

static void nested(void) {
    if (setjmp(inner) == 0) dive(1, inner, 1);
    printf("rethrown\n");
    longjmp(outer, 7);
}
static void handler(int signal) { siglongjmp(from_handler, 1); }

int main(void) {
    volatile int visits = 0;
    switch (setjmp(outer)) {
    case 0: visits++; dive(5, outer, 0);
    case 1: visits += 10; nested();
    case 7: visits += 100;
    }
    INT(visits);
    unchanged(seed);
    visits = 0;
    setjmp(outer);
    if (++visits < 1000) dive(3, outer, 1);
    INT(visits);
    signal(SIGUSR1, handler);
    for (visits = 0; visits < 2; visits++)
        if (!sigsetjmp(from_handler, 1)) raise(SIGUSR1); else printf("caught\n");
    return 0;
}
