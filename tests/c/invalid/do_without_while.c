void f(void) { do {} return; } // error: `while`
