int n;
static int n; // error: `n`
