#include "include/tokens.h"

#define call(a, ...) f(a __VA_OPT__(,) __VA_ARGS__)
#define any(...) __VA_OPT__(yes)
#define nested(a, ...) __VA_OPT__((a, (__VA_ARGS__)))
#define after(a, ...) a ## __VA_OPT__(_more)
#define before(a, ...) __VA_OPT__(more_) ## a
#define inside(a, b, ...) __VA_OPT__(a ## b #a)
#define hollow(...) x __VA_OPT__() y
#define two(...) __VA_OPT__(a)__VA_OPT__(+b)
#define nothing
#define one 1

int main(void) {
    TOKENS(call(1) call(1,) call(1, 2) call(1, 2, 3));
    TOKENS(call(1, nothing));
    TOKENS(any());
    TOKENS(any(,));
    TOKENS(any(nothing nothing));
    TOKENS(any(()));
    TOKENS(nested(one) nested(one, one, 2));
    TOKENS(after(x) after(x, 1));
    TOKENS(before(x) before(x, 1));
    TOKENS(inside(one, 2) inside(one, 2, 3));
    TOKENS(hollow() hollow(1));
    TOKENS(two() two(1));
    return 0;
}
