int f(int n) {
    int inner(void) { return n; } // error: nested function
    return inner();
}
