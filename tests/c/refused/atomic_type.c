int f(_Atomic int *n) { return ++*n; } // error: _Atomic
