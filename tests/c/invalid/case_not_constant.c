void f(int n) { switch (n) { case n: break; } } // error: constant
