int f(int);
int f() { return 0; } // error: lacks the parameters
