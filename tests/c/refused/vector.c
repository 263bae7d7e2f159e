typedef int four __attribute__((vector_size(16)));
void f(four *a, four *b) { *a += *b; } // error: vector
