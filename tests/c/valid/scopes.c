#include "include/show.h"

typedef char T;
int x = 1;
struct tag { int tag; } tag = {2};
enum { constant = 3 };

static int parameter_hides(int T) { return T * 2; }
static int hides_after_use(T T) { return sizeof T; }
static int prototype_only(int T, int x);
static T visible_again = sizeof(T);
/* Here (T) is a list of parameters, not a name in brackets. */
static int takes_function(int(T));
static int takes_function(int (*f)(T)) { return f(4); }
static int from_char(T c) { return c + 1; }
static int (*returns_function(int x))(T T) { return x + sizeof(T) == 8 ? from_char : 0; }
/* A body must not see what is declared after it. */
static int early(void) { struct later { char c[3]; }; int later_type = 2, y = 3; return later_type * y + sizeof(struct later); }
typedef int later_type;
struct later { long l; };
struct members { T T; T other; unsigned constant : constant; };
typedef char T;

int main(void) {
    INT(parameter_hides(4)); INT(hides_after_use(0)); INT(visible_again); INT(takes_function(returns_function(7))); INT(early());
    { int T = 5; INT(T * x); INT((T) - 1); INT(sizeof(T)); { typedef long T; T * x = 0; INT(sizeof *x); } INT(T); }
    { T T = 6, y = T + 1; INT(y); }
    { unsigned T = 7; INT(T); }
    { const T y = 8; INT(sizeof y); INT((T) - 1); }
    { T (x) = 9; INT(x); }
    { enum { T = 10, constant = constant + T }; INT(constant); }
    { long x = sizeof x; void *self = &self; INT(x); INT(self == &self); }
    { char constant[constant]; INT(sizeof constant); }
    { int y = x; int x = y + 10; INT(x); }
    for (int T = 0; T < 1; T++) if (T) ;
    T after_loop = 1; INT(sizeof after_loop);
    if (sizeof(enum { constant = 20 })) INT(constant);
    INT(constant);
    { struct tag; struct holder { struct tag *p; } h; struct tag { double d; } inner = {1.5}; h.p = &inner; REAL(h.p->d); }
    { struct tag same = tag; union tag2 { struct leaks { short s; } in; }; struct leaks l = {4}; INT(same.tag + l.s); }
    { int printf = 3; x = printf; }
    INT(x); LAYOUT(struct members);
    return 0;
}
