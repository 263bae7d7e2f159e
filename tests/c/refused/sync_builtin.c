int f(int *n) { return __sync_val_compare_and_swap(n, 0, 1); } // error: __sync_val_compare_and_swap
