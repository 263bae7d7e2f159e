#include <stdarg.h>
#include "include/show.h"

/* The bit-field sends it to an integer register, where `labs` finds it. */
union number { int : 0; double real; };
long magnitude(union number) __asm__("labs");

/* `last` is in the upper half of the second register. */
struct gapped { int first; struct __attribute__((packed)) { char c; long : 0; int last; } inner; };
int print_gapped(const char *, struct gapped) __asm__("printf");

union nothing { int : 0; };
static int after_nothing(int first, ...) {
    va_list list;
    va_start(list, first);
    va_arg(list, union nothing);
    return first + va_arg(list, int);
}

int main(void) {
    HEX(magnitude((union number){.real = 1.5}));
    struct gapped gapped;
    __builtin_memset(&gapped, 0, sizeof gapped);
    gapped.inner.last = 7;
    print_gapped("%lx %lx\n", gapped);
    INT(after_nothing(1, (union nothing){}, 20, 300));
    return 0;
}
