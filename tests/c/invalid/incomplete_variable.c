struct hidden;
void f(void) { struct hidden h; } // error:
