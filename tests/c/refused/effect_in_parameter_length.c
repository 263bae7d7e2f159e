int count; int f(int a[count++]) { return a[0]; } // error: side effects
