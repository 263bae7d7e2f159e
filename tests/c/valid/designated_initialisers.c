#include "include/show.h"

struct point { int x, y; };
struct shape { int id; struct point corners[2]; int last; };
struct anonymous { int a; struct { int b; union { int c; int d; }; }; int e; };
enum { second = 1 };

/* Static and automatic objects are filled by different code. */
#define CASE(declaration, ...) { static declaration = __VA_ARGS__; show_ints(#__VA_ARGS__, &x, sizeof x / 4); } \
                               { declaration = __VA_ARGS__; show_ints("    automatic", &x, sizeof x / 4); }

int main(void) {
    CASE(int x[], {[4] = 1, 2, [second] = 3, 4})
    CASE(int x[6], {1, 2, 3, [1] = 9, [2 * 2] = 8,})
    CASE(int x[], {[1 ... 3] = 7, 8, [2] = 0})
    CASE(int x[3][3], {[1][1] = 1, 2, 3, [0] = {4}})
    CASE(int x[][2], {[0 ... 1][1] = 5, [2][0] = 1})
    CASE(int x[2][2], {{1, 2}, {3, 4}, [0] = {5}, [1][0] = 6})
    CASE(struct point x, {.y = 1, .x = 2})
    CASE(struct point x, {.x = 1, .x = 2, 3})
    CASE(struct point x[], {[2].y = 1, [0].y = 2, 3})
    CASE(struct point x[3], {[0 ... 2] = {1, 2}, [1].y = 5})
    CASE(struct shape x, {.corners[0].y = 1, 2, 3, 4})
    CASE(struct shape x, {.corners = 1, 2, 3, .id = 4})
    CASE(struct shape x, {.corners[1] = {.y = 1}, 2})
    CASE(struct shape x, {1, {{2, 3}, {4, 5}}, 6, .corners[1] = {7}})
    CASE(struct shape x, {.corners = {[1].x = 1}, .corners[0].y = 2})
    CASE(struct anonymous x, {.d = 1, 2, .a = 3, 4})
    CASE(struct anonymous x, {.b = 1, 2, 3})
    CASE(union { int i; struct point p; } x, {.i = 1, .p.y = 2})
    CASE(union { int i; struct point p; } x, {.p.x = 1, .p.y = 2})

    /* The value of a range is computed once. */
    int n = 5, range[4] = {[0 ... 2] = n++};
    INTS(range); INT(n);
    struct { char text[6]; } edited = {.text = "hello", .text[1] = 'a'};
    TEXT(edited.text);
    return 0;
}
