struct s { int a; };
void f(int n, struct s s) { n ? s : 1; } // error:
