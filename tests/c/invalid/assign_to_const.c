const int limit = 1;
void f(void) { limit = 2; } // error: `limit`
