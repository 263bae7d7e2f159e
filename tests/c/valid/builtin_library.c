#include "include/show.h"

/* No header declares these, so each built-in must know its own type. */
int main(void) {
    char text[16];
    volatile int three = 3;
    volatile double x = -6.25;
    INT((char *)__builtin_memset(text, 'x', sizeof text) - text);
    __builtin_memcpy(text, "abcdef", 7);
    __builtin_memmove(text + 1, text, three); TEXT(text);
    __builtin_memmove(text, text + 2, 5); TEXT(text); INT(text[15]);
    INT(__builtin_strlen(text)); INT(__builtin_strlen("a\0b")); TYPE(__builtin_strlen(text));
    INT(__builtin_memcmp("a\xff", "a\1", 2) > 0); INT(__builtin_strcmp(text, "c") < 0);
    INT(__builtin_abs(-three)); INT(__builtin_labs(-(1L << 40) * three));
    REAL(__builtin_fabs(x)); REAL(__builtin_fabsf(-0.0f)); REAL(__builtin_sqrt(-x)); REAL(__builtin_sqrtf(three));
    REAL(__builtin_copysign(three, x)); REAL(__builtin_floor(x)); REAL(__builtin_ceilf(x)); REAL(__builtin_trunc(x));
    if (!three) __builtin_abort();
    return 0;
}
