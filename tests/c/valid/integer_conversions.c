#include "include/show.h"

/* Each conversion is done three ways: folded in an initialiser, folded in code, and at run time. */
#define TO(to, from, value) { \
    static const long long folded = (to)(from)value; \
    volatile from source = (from)value; \
    to assigned = source; \
    printf(" %lld", folded); \
    if ((long long)(to)source != folded || (long long)assigned != folded || (long long)(to)(from)value != folded) printf("!"); }
#define FROM(from, v) printf("%s %s:", #from, #v); \
    TO(_Bool, from, v) TO(char, from, v) TO(unsigned char, from, v) TO(short, from, v) TO(unsigned short, from, v) \
    TO(int, from, v) TO(unsigned, from, v) TO(long, from, v) printf("\n");
#define ALL(v) FROM(_Bool, v) FROM(signed char, v) FROM(unsigned char, v) FROM(short, v) FROM(unsigned short, v) \
    FROM(int, v) FROM(unsigned, v) FROM(long, v) FROM(unsigned long long, v)

static signed char narrow_result(int n) { return n; }
static unsigned short unsigned_result(long n) { return n; }
static _Bool truth(long n) { return n; }
static long narrow_parameters(signed char a, unsigned char b, short c, _Bool d, unsigned e) { return (long)a + b + c + d + e; }

int main(void) {
    ALL(-1) ALL(0x100) ALL(0x1234567880808080) ALL(0x100000000)
    volatile long big = 0x1ffff8180;
    INT(narrow_result(big)); INT(unsigned_result(big)); INT(truth(big << 32));
    INT(narrow_parameters(big, big, big, big, big));
    INT((_Bool)&big); INT((_Bool)(void *)0);
    HEX((unsigned long)(char *)big); INT((short)(long)(void *)big);
    return 0;
}
