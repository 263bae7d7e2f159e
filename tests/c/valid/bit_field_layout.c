#include "include/show.h"

/* Static objects have zero padding, so their bytes show where each field went. */
#define CASE(attribute, members, ...) { \
    static struct attribute { members } object = {__VA_ARGS__}; \
    printf("%s{ %s }, align %zu, ", #attribute, #members, __alignof__(object)); BYTES(object); }
#define PACKED __attribute__((packed))
#define EACH(attribute) \
    CASE(attribute, int a : 3; int b : 30;, -1, -1) \
    CASE(attribute, char a; int b : 12; char c;, 1, -1, 2) \
    CASE(attribute, char a : 5; char b : 5; short c : 9;, -1, 0, -1) \
    CASE(attribute, char a : 1; long b : 60; int c : 7;, -1, 1, -1) \
    CASE(attribute, char a : 3; int : 0; char b : 3;, -1, -1) \
    CASE(attribute, char a; long : 5; char b : 2;, 1, -1) \
    CASE(attribute, char a; int : 0;, 1) \
    CASE(attribute, int a : 1; char : 0; int b : 1;, -1, -1) \
    CASE(attribute, short a; char b; int c : 9;, 1, 2, -1) \
    CASE(attribute, _Bool a : 1; _Bool b : 1; long c : 64;, 0, 1, -2)

struct PACKED spanning { unsigned char low : 3; unsigned long wide : 64; int tail : 21; };
struct PACKED three_bytes { int value : 24; };
struct neighbours { char before; int bits : 9; char after; };
union overlaid { int a : 3; unsigned b : 12; };

int main(void) {
    EACH()
    EACH(PACKED)
    CASE(, char a; int b : 30 PACKED; char c;, 1, -1, 2)
    CASE(, char a; int b : 3 __attribute__((aligned(8)));, 1, -1)
#pragma pack(2)
    CASE(, char a; int b : 30; long c : 40;, 1, -1, 1)
#pragma pack()

    /* This field lies in nine bytes. */
    struct spanning s = {5, 0x8123456789abcdef, -2}, *volatile p = &s;
    HEX(p->wide); p->wide = ~p->wide; p->wide += 1; HEX(p->wide); INT(p->low); INT(p->tail);
    struct three_bytes row[3] = {{1}, {2}, {3}};
    row[1].value = -1; row[2].value--; BYTES(row);
    struct neighbours n = {1, 2, 3};
    n.bits = (n.before = 7, n.after = 8, -1);
    INT(n.before); INT(n.bits); INT(n.after);
    union overlaid u = {.b = 0xffd};
    LAYOUT(u); INT(u.a);
    return 0;
}
