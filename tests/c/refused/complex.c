double f(double _Complex *z) { return *z * *z; } // error: _Complex
