struct s { int a; };
int n = __builtin_offsetof(struct s, b); // error: `b`
