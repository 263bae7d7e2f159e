int g(int);
int f(void) { return g(1,); } // error: expression
