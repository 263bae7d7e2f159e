int f(int);
int f(double x) { return 0; } // error: `f`
