struct s { int a; };
int g(int);
int f(struct s s) { return g(s); } // error:
