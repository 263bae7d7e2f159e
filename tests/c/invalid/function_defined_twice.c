void f(void) {}
void f(void) {} // error: `f`
