void f(void) {
    again:;
    again:; // error: `again`
}
