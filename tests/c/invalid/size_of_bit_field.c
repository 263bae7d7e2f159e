struct s { int a : 3; } s;
int n = sizeof s.a; // error: bit-field
