double f(double x) { return x << 1; } // error: `<<`
