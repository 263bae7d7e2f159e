int f(void) { return 0 && missing; } // error: `missing`
