static inline double third(double x) { return x / 3.0L; } // error: long double
double f(double x) { return third(x); }
