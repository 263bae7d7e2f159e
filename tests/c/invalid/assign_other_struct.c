struct a { int n; } a;
struct b { int n; } b;
void f(void) { a = b; } // error:
