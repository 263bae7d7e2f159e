#include "include/show.h"

union word { unsigned u; float f; unsigned char bytes[4]; struct { short low, high; }; };
union entry { int missing; double value; long bits; };
struct tagged { int kind; union { struct { int x, y; }; double real; const char *text; }; };
union word first = {0x01020304}, chosen = {.f = 1}, inner = {.high = -1}, zero;

static unsigned bits_of(float f) { return (union word){.f = f}.u; }
static union entry negated(union entry e) { e.bits ^= 1ul << 63; return e; }

int main(void) {
    BYTES(first); BYTES(chosen); BYTES(inner); BYTES(zero);
    union word w;
    w.f = -2.5f; HEX(w.u); INT(w.high);
    w.bytes[3] &= 0x7f; REAL(w.f);
    w.u += 1 << 23; REAL(w.f);
    w.high++; REAL(w.f);
    HEX(bits_of(0.1f));
    union entry row[2] = {{.missing = -1}, {.value = 0.3}};
    INT(row[0].missing); INT(row[1].missing); REAL(negated(row[1]).value);
    row[0] = row[1]; REAL(row[0].value);
    /* A copy keeps every bit, even those of a signalling NaN. */
    row[0].bits = 0x7ff0000000000001; HEX(negated(row[0]).bits);
    for (int i = 0; i < 3; i++) { if (i & 1) w.f *= 2; else w.u ^= 0x400000; }
    REAL(w.f);
    struct tagged point = {1, {{2, 3}}}, named = {.text = "t", .kind = 2}, *p = &point;
    INT(p->x * p->y); TEXT(named.text); INT((void *)&p->real == &p->x);
    REAL(((union entry)1.5).value);
    return 0;
}
