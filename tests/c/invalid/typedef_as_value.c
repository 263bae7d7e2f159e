typedef int number;
int f(void) { return number; } // error:
