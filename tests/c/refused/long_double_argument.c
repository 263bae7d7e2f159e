int printf(const char *, ...);
void f(double x) { printf("%Lf", (long double)x); } // error: long double
