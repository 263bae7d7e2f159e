int f(void) { goto in; return ({ in: 1; }); } // error:
