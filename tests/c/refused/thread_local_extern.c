extern __thread int count;
int f(void) { return count; } // error: thread-local
