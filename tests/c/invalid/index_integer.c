int f(int n) { return n[0]; } // error:
