int f(void) { return later; } // error: `later`
int later;
