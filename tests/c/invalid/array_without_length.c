void f(void) { int a[]; } // error:
