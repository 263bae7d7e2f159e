double x = 1e+; // error: not a valid number
