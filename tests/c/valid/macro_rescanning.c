#include "include/tokens.h"

#define self self + 1
#define ping pong a
#define pong ping b
#define id(x) x
#define twice(x) x x
#define wrap(x) wrap(x + 1)
#define square(x) (x * x)
#define alias square
#define apply(f, x) f(x)
#define nothing
#define later(f) f nothing
#define first(a, b) a
#define pair 1, 2
#define spread(x) first(x)
#define give_square() square
#define not_a_call (x) x
#define left(x) x right
#define right(x) x x
#define again(x) x again
#define none() empty

int main(void) {
    TOKENS(self);
    TOKENS(id(id(self)));
    TOKENS(twice(self));
    TOKENS(ping);
    TOKENS(pong id(ping));
    TOKENS(wrap(wrap(0)));
    TOKENS(id(wrap(0)));
    TOKENS(square + square(2));
    TOKENS(alias(3) alias);
    TOKENS(alias(alias(3)));
    TOKENS(id(square)(4));
    TOKENS(id(id)(4));
    TOKENS(apply(square, 5));
    TOKENS(apply(apply, 5));
    TOKENS(apply(id, apply(id, 6)));
    TOKENS(square nothing(7));
    TOKENS(id(square nothing(7)));
    TOKENS(later(square)(8));
    TOKENS(id(later(square)(8)));
    TOKENS(spread(pair));
    TOKENS(first(pair, 3));
    TOKENS(first((1, 2), 3));
    TOKENS(first([1, 2]));
    TOKENS(first("a,b)", ','));
    TOKENS(first(, ) first(1, first(wrong)));
    TOKENS(give_square()(2));
    TOKENS(not_a_call(1));
    TOKENS(left(1)(2));
    TOKENS(again(1)(2)(3));
    TOKENS(none() none( ) none);
    TOKENS("self" 'self' self_ 1self 1.self 1e+self);
    TOKENS(square

        /* between a name and its arguments */ (
        2));
    return 0;
}
