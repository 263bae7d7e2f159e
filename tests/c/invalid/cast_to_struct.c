struct s { int a; };
void f(int n) { (struct s)n; } // error:
