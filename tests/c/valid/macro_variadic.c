#include "include/tokens.h"

#define all(...) <__VA_ARGS__>
#define rest(a, ...) a: __VA_ARGS__
#define named(a, others...) a(others) #others
#define comma(a, ...) f(a, ## __VA_ARGS__)
#define named_comma(a, others...) f(a , ##others)
#define only_comma(...) f(0, ## __VA_ARGS__)
#define glue(...) x ## __VA_ARGS__ ## y
#define fifth(a, b, c, d, e, ...) e
#define count(...) fifth(__VA_ARGS__, 4, 3, 2, 1, 0)
#define cat(a, b) a##b
#define join(a, b) cat(a, b)
#define each(f, ...) join(each, count(__VA_ARGS__))(f, __VA_ARGS__)
#define each1(f, a) f(a)
#define each2(f, a, ...) f(a) each1(f, __VA_ARGS__)
#define each3(f, a, ...) f(a) each2(f, __VA_ARGS__)
#define strip(...) __VA_ARGS__
#define nothing
#define pair 1, 2

int main(void) {
    TOKENS(all() all(1) all(1, 2) all(,,));
    TOKENS(rest(1) rest(1,) rest(1, 2, (3, 4)));
    TOKENS(named(g) named(g,1,pair));
    TOKENS(comma(1));
    TOKENS(comma(1,));
    TOKENS(comma(1, nothing));
    TOKENS(comma(1, pair, 3));
    TOKENS(named_comma(1) named_comma(1, 2));
    TOKENS(only_comma() only_comma(1));
    TOKENS(glue() glue(1) glue(1, 2, a));
    TOKENS(count() count(a) count(a, b) count(pair, pair) count((a, b), c));
    TOKENS(each(all, a, b, c));
    TOKENS(strip(strip(1, 2), strip()));
    return 0;
}
