void f(const int *p) { *p = 2; } // error:
