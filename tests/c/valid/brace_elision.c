#include "include/show.h"

struct point { int x, y; };
struct shape { struct point corners[2]; int last; };
struct with_union { union { int a[2]; int b; } u; int c; };
struct named { char name[4]; int value; };

#define CASE(declaration, ...) { static declaration = __VA_ARGS__; show_ints(#declaration, &x, sizeof x / 4); } \
                               { declaration = __VA_ARGS__; show_ints("    automatic", &x, sizeof x / 4); }

static void dirty_the_stack(void) { volatile char junk[2048]; for (int i = 0; i < 2048; i++) junk[i] = -1; }
static int rest_is_zero(int n) {
    struct { char c; int many[200]; double d; void *p; } s = {n, n};
    int total = s.c + (s.d != 0) + (s.p != 0);
    for (int i = 0; i < 200; i++) total += s.many[i];
    return total;
}

int main(void) {
    CASE(int x, {1})
    CASE(int x[3], {{1}, 2})
    CASE(int x[3], {})
    CASE(int x[][3], {1, 2, 3, 4})
    CASE(int x[2][2][2], {1, 2, {3}, {4, 5, 6}})
    CASE(struct point x[], {1, 2, {3}, 4})
    CASE(struct shape x, {1, 2, 3, 4, 5})
    CASE(struct shape x, {{1, 2, 3}, 4})
    CASE(struct shape x[2], {1, {2}, {3}, 4, 5})
    CASE(struct shape x, {0})
    CASE(struct with_union x[], {1, 2, 3, {4}, {{5}, 6}})
    CASE(struct named x[], {"a", 1, 'b', 0, 0, 0, 2, {"c"}})
    CASE(struct { int a : 4; int : 4; int b : 24; int c; } x, {1, 2, 3})

    /* A struct's value fills a whole member, where a scalar would only start one. */
    struct point p = {7, 8};
    struct shape whole = {p, p, 9}, mixed = {p.y, p.x, p}, shapes[] = {whole, p, 1};
    INTS(whole); INTS(mixed); INTS(shapes);
    struct { const char *pointer; char array[3]; } strings[] = {"ab", "cd", "ef"};
    INT(COUNT(strings)); TEXT(strings[0].array); TEXT(strings[1].pointer);
    struct { char c; float f; _Bool b; long l; } converted = {p.x + 256, p.y, 0.5, -1.5};
    INT(converted.c); REAL(converted.f); INT(converted.b); INT(converted.l);
    dirty_the_stack(); INT(rest_is_zero(2));
    for (int i = 0; i < 2; i++) { int again[3] = {i}; INTS(again); again[2] = 9; }
    return 0;
}
