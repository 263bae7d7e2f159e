extern int a[2];
int a[3]; // error: `a`
