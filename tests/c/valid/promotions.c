#include "include/show.h"

#define BOTH(x) printf("%s : %s %lld\n", #x, TYPE_NAME(x), (long long)(x))

_Bool b = 1;
signed char sc = -128;
unsigned char uc = 255;
short s = -2;
unsigned short us = 65535;
int i = -1;
unsigned u = 1;
long l = -1;
unsigned long ul = 1;
long long ll = -1;
float f = 2;

int main(void) {
    BOTH(b + b); BOTH(~b); BOTH(-uc); BOTH(+sc); BOTH(-sc); BOTH(~uc); BOTH(~us); BOTH(!l); BOTH(-u);
    BOTH(uc + uc); BOTH(uc << 8); BOTH(us * s); BOTH(us * us); BOTH(sc / s); BOTH(sc & us); BOTH(sc >> 1);
    BOTH(i + u); BOTH(i * u); BOTH(l * u); BOTH(i * ul); BOTH(ll * ul); BOTH(l + ll); BOTH(s / u); BOTH(s % 7u);
    BOTH(i < u); BOTH(l < u); BOTH(ll < ul); BOTH(s < us); BOTH(i == 0xffffffff); BOTH(l == 0xffffffff);
    BOTH(uc == (char)uc); BOTH(i < sizeof i); BOTH(u - 2 > 0); BOTH(uc - 256 > 0);
    BOTH(i >> ul); BOTH(u << 31L); BOTH(l << uc % 7); BOTH((u << 31) << ll * ll); BOTH((i + 0u) >> u);
    BOTH(b ? sc : uc); BOTH(b ? sc : sc); BOTH(b ? i : u); BOTH(b ? i : ul); BOTH(!b ? l : -u); BOTH(b ? i : f);
    BOTH(f + ll); BOTH(f * 1.0); BOTH(-f); BOTH(f < 1); BOTH(f && l);
    BOTH((i, sc)); BOTH(sc = 300); BOTH(uc++); BOTH(--uc); BOTH(us += 2); BOTH(&i - &i); BOTH(sizeof(sc + sc));
    l = u - 2; INT(l);
    l = i * 2u + 1L; INT(l);
    return 0;
}
