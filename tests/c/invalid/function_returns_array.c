int f(void)[2]; // error: array
