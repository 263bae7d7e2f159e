struct s { int a : 3; } s;
void *f(void) { return &s.a; } // error: bit-field
