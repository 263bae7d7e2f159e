void f(int n) { (char)n = 2; } // error:
