enum { one = 1 };
void f(void) { one++; } // error:
