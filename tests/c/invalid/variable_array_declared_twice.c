void f(int n) { int a[n]; int a[n]; int b[n]; } // error: `a` is already declared
