struct s { const int a; };
void f(struct s *a, struct s *b) { *a = *b; } // error:
