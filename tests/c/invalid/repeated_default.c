void f(int n) {
    switch (n) {
        default: break;
        default: break; // error: default
    }
}
