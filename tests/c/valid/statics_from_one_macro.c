#include <stdio.h>

#define TWO \
    static int f(void) { static const int n = 10; static int twice = 2 * n; return ++twice; } \
    static int g(void) { static int n = 40; static char c = "abc"[1]; return ++n + c; }
TWO

static int length = __builtin_strlen("four");

int main(void) {
    printf("%d\n", f());
    printf("%d %d\n", g(), length);
    return 0;
}
