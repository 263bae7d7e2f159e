extern int a[2][]; // error:
