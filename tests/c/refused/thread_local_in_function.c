int f(void) { static __thread int count; return ++count; } // error: thread-local
