#include "include/show.h"

static int calls, cells[4] = {1, 2, 3, 4};
static int *cell(int i) { calls++; return &cells[i]; }

int main(void) {
    /* The operation is done in the common type, and only then narrowed. */
    signed char sc = 100; INT(sc += 100); INT(sc /= 200); sc = -128; INT(sc /= -1); INT(sc >>= 2); INT(sc %= 7u);
    unsigned char uc = 200; INT(uc /= -2); INT(uc <<= 4); INT(uc -= 300); INT(uc >>= 8); INT(--uc); INT(uc++); INT(uc);
    short s = -10; INT(s /= 3u); INT(s *= 1000); INT(s ^= 0x18000); INT(s |= 1L << 40);
    int i = -10; INT(i /= 2u); i = -10; INT(i /= 2ul); INT(i %= 0x100000003); INT(i >>= 1u);
    i = 7; INT(i *= 1.5); INT(i -= 0.5); INT(i /= 0.25f); i = 16777217; INT(i += 0.0f);
    unsigned u = 10; INT(u /= -2L); INT(u >>= 1L); INT(u += 0.5); INT(u &= -256);
    long l = -1; INT(l &= ~0u); INT(l += -1); INT(l *= -1); INT(l -= 1u);
    float f = 1; REAL(f += 0x1.000001p-24); REAL(f *= 3); REAL(f++); REAL(--f); REAL(f /= 7L);
    double d = 0.5; REAL(d++); REAL(d -= 1u); REAL(--d); REAL(d *= 0.1f);
    _Bool b = 0; INT(b++); INT(b++); INT(b); INT(--b); INT(--b); INT(b += 255); INT(b &= 2); INT(b |= 2); INT(b *= 0.5); INT(b <<= 8);

    INT(*cell(1) += 5); INT((*cell(2))++); INT(--*cell(3)); INT(*cell(0) <<= 3); INT(calls); INTS(cells);
    int *p = cells;
    *p++ += 10; *++p *= 2; i = 0; cells[i++] -= 1;
    INT(p - cells); INT(i); INTS(cells);
    INT(*(p -= 2)); INT(*(p += (unsigned char)3)); INT(*(p += (signed char)-1)); INT(*(p -= 1u));
    l = i = sc = d = 100.75; INT(l);
    l = uc = i = -1; INT(l);
    i = 2; l = 3; s = 4; INT(i += l *= s -= 1); INT(l);
    i = 5; INT(i += i); INT(i *= i - 1);
    return 0;
}
