#include "include/show.h"

static int shared;
static int step(int n) { printf("<%d>", n); return n; }
static int set(int n) { shared = n; return n; }
static int three(int a, int b, int c) { return a * 100 + b * 10 + c; }

int main(void) {
    INT(step(0) && step(1)); INT(step(2) || step(3)); INT(step(4) && step(0) || step(5) && step(6));
    INT(!(step(0) || step(0)) && step(7)); INT(0 && step(1)); INT(1 || step(1)); INT(step(8) && 0); INT(step(0) || 9);
    INT(step(1) * 0); INT(step(2) & 0); INT(step(3) ? 1 : 1); INT((step(1), step(2), 3)); INT((unsigned char)step(4) < 256);
    if (step(5), 0) step(6);
    if (step(7) || 1) step(8);
    (void)step(9); step(1) + 1; -step(2); step(0) || step(3); step(1) ? (void)step(4) : (void)0;
    printf("\n");

    int a = 1, b = a++, c = a++, *p = 0;
    INT(three(a, b, c));
    INT(a++ && a == 4); INT(a-- ? a : 0); INT((a = 7, a + 1)); INT(p && *p);
    a = (a++, a++, a * 2); INT(a);
    a = set(3) ? shared : 0; INT(a);
    shared = set(5) + 1; INT(shared);
    /* A value computed earlier must outlast the branches of a later operand. */
    INT(a * 2 + (b ? c * 3 : step(0)) * (c && b) - (b > c || a > c));
    INT(three(a + 1, b ? three(0, 0, c) : 0, c || b));
    int old = a++; INT(old * 10 + a);
    int copy = a; a = 9; INT(copy);
    INT(sizeof(a++)); INT(sizeof step(1)); INT(_Alignof(char[sizeof(a = 0)])); INT(a);
    return 0;
}
