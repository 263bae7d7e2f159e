double f(double x) { return x * 2.5L / 3; } // error: long double
