#include <stddef.h>
#include "include/show.h"

struct s { char c; long l[4]; };
enum { cast = (int)3.9, wrapped = (unsigned char)300, sized = sizeof(struct s) / sizeof(long), chosen = 0 ? 1 / 0 : 2,
       lazy = 1 || 1 / 0, generic = _Generic(1L, long: 5, default: 6), letter = 'z' - 'a', truth = (_Bool)0.5 };
_Static_assert(-1 > 0u && -1L < 0u, "conversions " "apply");
_Static_assert(offsetof(struct s, l[2]) == 24, "");
struct checked { int a : 1 + 2; _Static_assert(sizeof(int) == 4, "among members"); };
char lengths[(1 << 3) % 5 + !0 + (2 > 1)];
long integers[] = {0xffffffffu + 1, 0xffffffffu + 1L, -1 / 2u, -7 / 2, -7 % 2, -1 >> 5, ~0u >> 5, (short)0x18000, 1u << 31,
                   -1ul / 3, -1ul % 10, 2.9, -2.9, 1e18, 0.1 + 0.2 == 0.3, !0.0, 0.5 && 1, 1.5 > 1 ? 4 : 5, -(char)200};
double reals[] = {1 / 2, 1 / 2., 1.f / 3, (float)0.1, 0.1f + 0.2f, -0.0, 0.0 * -1, 1e308 * 10, -1ul, 1 ? 1 : 0.5, 1e-323 / 2};
float narrowed = 16777217;
unsigned char byte = -1;

int main(void) {
    _Static_assert(sizeof lengths == 5, "in a block");
    printf("%d %d %d %d %d %d %d %d\n", cast, wrapped, sized, chosen, lazy, generic, letter, truth);
    for (int i = 0; i < COUNT(integers); i++) printf("%ld ", integers[i]);
    for (int i = 0; i < COUNT(reals); i++) printf("%a ", reals[i]);
    REAL(narrowed); INT(byte);
    /* Not an error, as it is never reached. */
    if (byte == 0) return 1 / 0 + (1 << 40);
    return 0;
}
