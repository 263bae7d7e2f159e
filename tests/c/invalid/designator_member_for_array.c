int a[2] = {.x = 1}; // error:
