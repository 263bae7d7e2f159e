#include "include/show.h"

#define SWAP(a, b) do { __typeof__(a) held = a; a = b; b = held; } while (0)
static short half(long n) { return n / 2; }
static __typeof(half) declared;
static short declared(long n) { return n + 1; }

int main(void) {
    int n = 1, array[3] = {1, 2, 3};
    const int fixed = 2;
    typeof(n++) a = 5; INT(n + a);
    typeof(array) copy = {4}; INTS(copy);
    typeof(int *) p = &n, q = &a; SWAP(p, q); INT(*p);
    typeof(typeof(char)[3]) rows[2]; LAYOUT(rows);
    typeof(fixed) keeps = 0; TYPE(&keeps);
    typeof(fixed + 0) drops = 0; TYPE(&drops);
    typeof((const int)n) cast = 0; TYPE(&cast);
    const typeof(n) added = 0; TYPE(&added);
    typeof(half(0)) result = 70000; INT(result);
    typeof(half) *function = declared; INT(function(8));
    typeof(0, array) decayed = array; INT(sizeof decayed);
    struct { char c; double d; } s = {1, 2}, t = {3, 4};
    SWAP(s, t); REAL(s.d); TYPE((typeof(s.c))0);
    __auto_type inferred = 1.5f; __auto_type pointer = array; __auto_type plain = fixed; __auto_type once = n++;
    TYPE(inferred); TYPE(pointer); TYPE(&plain); INT(once * 10 + n);
    return 0;
}
