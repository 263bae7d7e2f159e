int n = 1 / 0; // error:
