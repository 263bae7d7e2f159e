void f(int n, int n) {} // error: `n`
