struct s { int a; };
void f(struct s s) { if (s) {} } // error:
