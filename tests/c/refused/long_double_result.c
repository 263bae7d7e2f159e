long double g(void);
double f(void) { return g(); } // error: long double
