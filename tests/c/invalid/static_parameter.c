void f(static int n); // error:
