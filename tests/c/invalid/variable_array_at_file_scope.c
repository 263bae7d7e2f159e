int n = 2;
int a[n]; // error:
