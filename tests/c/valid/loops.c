#include "include/show.h"

static int tests;
static int below(int a, int b) { tests++; return a < b; }

int main(void) {
    int i, total = 0;
    for (i = 0; below(i, 10); i++) { if (i & 1) continue; if (i == 8) break; total += i; }
    INT(total); INT(i); INT(tests);
    i = 0; do { if (++i < 3) continue; total++; } while (below(i, 2));
    INT(total); INT(tests);
    do { continue; } while (0);
    while (0) total = 0;
    for (;;) if (i++ > 5) break;
    while (i--);
    INT(i);
    for (int a = 0, b = 1, t; a < 30; t = a, a = b, b += t) printf("%d ", a);
    for (int i = 0; i < 2; i++) { int i = 7; printf("%d ", i); }
    for (unsigned char c = 254; c != 2; c++) printf("%d ", c);
    for (unsigned u = 2; u < 3; u--) printf("%u ", u);
    for (int n = 2147483646; n > 0; n++) printf("%d ", n);
    for (float f = 1; f; f -= 0.25f) printf("%g ", f);
    for (const char *p = "ab"; *p; p++) for (i = 0; i < 3; i++) { if (i == 1) continue; printf("%c%d ", *p, i); }
    /* The step is written before the body and runs after it. */
    for (i = 0; i < 20 && i != 7; i += i & 1 ? 3 : total > 0 || tests) printf("%d ", i);
    printf("\n");
    if (total) if (!total) printf("inner\n"); else printf("else binds to the nearest if\n");
    if (0) ; else if (i == 0) ; else printf("last\n");
    return 0;
}
