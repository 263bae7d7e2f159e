void f(int n) { goto in; int a[n]; in:; } // error:
