int g(void);
int n = g(); // error: constant
