/* A store in a loop's last clause, or in its last test, may never run. */
#include <stdio.h>

static int first_value(int n) {
    int x = 7;
    int y = 8;
    n = n + 0;
    n = n * 1;
    for (; n > 0; x = 1) n--;
    n = n + 0;
    do { if (!n) break; } while ((y = 0));
    n = n + 0;
    return x * 10 + y;
}

int main(void) {
    printf("%d %d\n", first_value(0), first_value(2));
    return 0;
}
