struct s { int n, items[]; };
void f(void) { struct s s = {1, {2}}; } // error: flexible
