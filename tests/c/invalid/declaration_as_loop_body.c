void f(int n) { while (n) int m; } // error:
