void f(double x) { switch (x) {} } // error: integer
