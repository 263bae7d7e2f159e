void release(int *);
void f(void) { int n __attribute__((cleanup(release))) = 0; } // error: cleanup
