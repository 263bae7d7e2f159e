#include <stdio.h>

union node { long leaf; struct { int op; union node *left; int k; } n; };
#define TREE (union node){.n.op = 7, .n.left = &(union node){.leaf = 1}, .n.k = 3}
union bytes { int a; char b[8]; };
union bytes spread[2] = {[0 ... 1] = {.b = {7}}, [1].b[1] = 8};
struct { union bytes u; } changed = {.u = {.b = {1}}, .u = {5}, .u.b[5] = 1};
union outer { int i; union bytes inner; } nested = {.inner.b[0] = 1, .inner.a = 2, .inner.b[4] = 3};
int rows[2][2] = {[0 ... 1][0] = 1, 2};
struct wide { long double x; int y; };

int main(void) {
    union node tree = TREE;
    struct wide zeros = {0};
    printf("%d %ld %d\n", tree.n.op, tree.n.left->leaf, tree.n.k);
    printf("%d %d %d %d\n", spread[1].b[0], spread[1].b[1], changed.u.b[0], changed.u.b[5]);
    printf("%d %d\n", nested.inner.b[0], nested.inner.b[4]);
    printf("%d %d %d %d %d\n", rows[0][0], rows[0][1], rows[1][0], rows[1][1], zeros.y);
    return 0;
}
