void f(int *p) { -p; } // error:
