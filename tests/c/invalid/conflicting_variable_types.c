extern int n;
long n; // error: `n`
