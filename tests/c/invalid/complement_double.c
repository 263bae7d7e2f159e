double f(double x) { return ~x; } // error:
