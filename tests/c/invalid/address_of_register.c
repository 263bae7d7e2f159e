void f(void) {
    register int n;
    int *p = &n; // error: register
}
