int f(a) int b; { return a; } // error: `b`
