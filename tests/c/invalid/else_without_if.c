void f(void) { else {} } // error: `else`
