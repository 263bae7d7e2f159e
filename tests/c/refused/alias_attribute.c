int f(void) { return 1; }
int g(void) __attribute__((alias("f"))); // error: alias
