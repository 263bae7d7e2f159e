#define CAT(a, b) a##b
int n = 1 CAT(+, -) 2; // error:
