#include <alloca.h>
#include <string.h>
#include "include/show.h"

struct node { struct node *next; int value; };

/* Blocks last until the function returns, not until their scope ends. */
static int chain(int n) {
    struct node *head = 0;
    for (int i = 1; i <= n; i++) {
        struct node *node = alloca(sizeof *node);
        *node = (struct node){head, i};
        head = node;
    }
    int digits = 0;
    for (; head; head = head->next) digits = digits * 10 + head->value;
    return digits;
}
static int released(int n) { volatile char *p = __builtin_alloca(n); p[0] = p[n - 1] = 1; return p[0]; }
static int ninth(int a, int b, int c, int d, int e, int f, int g, char *text, int i) { return g + strlen(text) + i; }

int main(void) {
    INT(chain(6));
    int total = 0;
    for (int i = 0; i < 2000; i++) total += released(65536 + i);
    INT(total);
    for (int n = 1; n < 20; n += 6) { volatile unsigned long address = (unsigned long)alloca(n); INT(address % 16); }
    INT(ninth(1, 2, 3, 4, 5, 6, 100, strcpy(alloca(total), "among arguments"), 2000));
    char *a = memset(alloca(33), 'a', 33), *b = memset(alloca(33), 'b', 33);
    printf("%c%c%c%c %g\n", a[0], a[32], b[0], b[32], 1.5);
    return 0;
}
