int f(void) { int a = 1; a++ return a; } // error: `;`
