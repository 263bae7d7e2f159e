#include "include/show.h"

double scaled();
int narrow();
long with_prototype(int, double);
struct pair { int a, b; };

int main() {
    /* Without a prototype, arguments are promoted and the callee narrows them again. */
    REAL(scaled(1.5f, (char)3)); REAL(scaled(0.1, 1)); INT(narrow(0x1ff, 0x18000, "z"));
    INT(with_prototype(2.9, 3));
    int untyped(), by_value(), modern();
    INT(untyped(4, 5)); INT(by_value((struct pair){6, 7}, modern)); INT(modern(8, 2.0));
    double (*pointer)() = scaled;
    REAL(pointer(2.0, 4));
    return 0;
}

double scaled(x, n) int n; float x; { return x * n + sizeof x; }
int narrow(c, s, text) unsigned char c; register short s; char text[]; { return c + s + *text; }
long with_prototype(a, b) int a; double b; { return a * b; }
int untyped(a, b) { return a * b; }
int by_value(p, f) struct pair p; int f(); { return f(p.a, (double)p.b); }
int modern(int a, double b) { return a * b; }
