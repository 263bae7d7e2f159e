#if 1 // error: #if
int n;
