int f(int a) { return a + ; } // error: expression
