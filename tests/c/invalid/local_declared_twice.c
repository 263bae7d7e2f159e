void f(void) {
    int n;
    int n; // error: `n`
}
