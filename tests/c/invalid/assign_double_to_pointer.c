void f(int *p) { p = 1.5; } // error: double
