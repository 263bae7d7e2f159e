int a[1.5]; // error: integer
