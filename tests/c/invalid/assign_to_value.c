void f(int n) { n + 1 = 2; } // error:
