void f(int n) { switch (n) { case 0: continue; } } // error: `continue`
