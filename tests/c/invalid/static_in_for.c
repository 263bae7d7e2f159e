void f(void) { for (static int i = 0; i < 2; i++); } // error: `static`
