int f(int n) { return n.x; } // error: struct
