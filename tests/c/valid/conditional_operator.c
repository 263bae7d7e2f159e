#include "include/show.h"

struct pair { int a, b; };
static int calls;
static int count(int n) { calls++; return n; }
static int up(int n) { return n + 1; }
static int down(int n) { return n - 1; }
int folded = 0 ?: 4, unevaluated = 1 ? 2 : 1 / 0, *address = 0 ? 0 : &folded;

int main(void) {
    int yes = 1, no = 0, n = 5, array[2] = {6, 7}, *null = 0;
    const int fixed = 8;
    void *untyped = &n;
    TYPE(yes ? &n : 0); TYPE(yes ? (void *)0 : &n); TYPE(yes ? untyped : &n); TYPE(yes ? &fixed : &n);
    TYPE(yes ? untyped : &fixed); TYPE(yes ? "a" : "bc"); TYPE(1 ? 1 : 2.0f); TYPE(1 ? 'a' : 2L);
    /* Only a constant zero is a null pointer constant. */
    TYPE(1 ? (void *)(3 * 0L) : &n); TYPE(1 ? (void *)(long)no : &n);
    INT(sizeof(1 ? array : array)); REAL((yes ? 1 : 2.0) / 2); INT(1 ? -1 : 0u);
    INT(no ? 1 : no ? 2 : yes ? 3 : 4); INT(yes ? no ? 1 : 2 : 3); INT(yes ? n++, n : 0); INT(yes ? n = 2 : 0);
    INT((no ? up : down)(10)); INT((yes ? array : &n)[1]);
    *(no ? &n : array) = 20; INTS(array);
    struct pair x = {1, 2}, y = {3, 4}, z = no ? x : y;
    INT(z.a); INT((yes ? x : y).b);
    x = no ? x : (struct pair){x.b, x.a}; INT(x.a * 10 + x.b);

    INT(count(7) ?: count(8)); INT(calls); INT(count(0) ?: count(0) ?: 9); INT(calls);
    INT(n++ ?: 0); INT(n); INT(*(null ?: &n)); REAL(0.5 * yes ?: 3); REAL(n ?: 0.5); INT(-yes ?: 0u); INT(no ?: 1L << 40);
    INT(folded); INT(unevaluated); INT(*address);
    return 0;
}
