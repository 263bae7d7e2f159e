int a[2] = 1; // error:
