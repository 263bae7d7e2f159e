int f(int, void); // error: void
