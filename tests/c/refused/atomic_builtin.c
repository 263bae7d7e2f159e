int f(int *n) { return __atomic_fetch_add(n, 1, __ATOMIC_SEQ_CST); } // error: __atomic_fetch_add
