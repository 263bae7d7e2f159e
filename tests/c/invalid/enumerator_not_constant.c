int n;
enum { a = n }; // error: constant
