#include "include/show.h"
#include "include/tokens.h"

#define cat(a, b) a##b
#define cat3(a, b, c) a ## b ## c
#define join(a, b) cat(a, b)
#define one 1
#define two 2
#define onetwo twelve
#define ends(a, b) [a##b]
#define mixed(a) a a##_x x_##a
#define object on ## e
#define make_self make_ ## self
#define call_me(x) called x
#define wide(x) L ## #x
#define minus -
#define id(x) x

int main(void) {
    TOKENS(cat(one, two));
    TOKENS(join(one, two));
    TOKENS(cat(o, ne));
    TOKENS(cat(, ) cat(one, ) cat(, two));
    TOKENS(cat3(a, , c) cat3(, , c) cat3(a, , ) cat3(, b, ) cat3(, , ));
    TOKENS(ends(one two one, two one two));
    TOKENS(mixed(one));
    TOKENS(object make_self);
    TOKENS(cat(call, _me)(3));
    TOKENS(cat(c, at)(a, b));
    TOKENS(join(join(a, b), join(c, d)));
    TOKENS(cat(1, x) cat(x, 1) cat(0x, ZZ));

    int n = 5;
    struct { int field; } s = {7}, *p = &s;
    INT(n cat(<, <) 2);
    INT(n cat3(<, <, =) 2);
    INT(cat(+, +) n);
    INT(p cat(-, >) field);
    INT(n cat(!, =) 0 cat(&, &) n cat(=, =) 21);
    INT(cat(0x, 1f) + cat(0, 17));
    REAL(cat3(1e, -, 2));
    REAL(cat3(1, ., 5) + cat(., 25));
    TYPE(cat3(1, u, l));
    cat(uns, igned) cat(ch, ar) byte = 200;
    TYPE(byte);
    INT(sizeof cat(L, "ab"));
    INT(sizeof cat(u, 'a'));
    INT(sizeof wide(abc));

    /* Tokens that only touch stay apart. */
    INT(-minus n);
    INT(id(+)id(+)n);
    INT(n);
    return 0;
}
