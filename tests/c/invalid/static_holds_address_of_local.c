void f(void) {
    int n;
    static int *p = &n; // error: constant
}
