void f(int n) { extern int a[n]; } // error: variable length
