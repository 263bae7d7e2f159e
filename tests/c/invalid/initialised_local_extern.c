void f(void) { extern int n = 1; } // error: extern
