#include "include/show.h"

#define TWO 2
#define EMPTY
#define ADD(a, b) (a + b)
#define HAS_TWO defined(TWO)
enum { not_a_macro = 1 };

#if 0
#error skipped
#unknown directive
#include "no such file"
#if 1 / 0
#else
#error nested in a skipped group
#endif
"/*" 0x 1.2.3 @
#elif TWO == 2
int branch = 1;
#elif 1 / 0
int branch = 2;
#else
int branch = 3;
#endif

#if 0
/*
#endif
*/
text #endif
// \
#endif
#endif
#
  #  /* comment */ if 1 /* over
  lines */ + 1 == 2
int odd_spacing = 1;
/* comment */ # endif // comment

int holds[] = {
#if 1 + 2 * 3 == 7 && 10 - 4 - 3 == 3 && 1 << 2 + 1 == 8 && (6 & 3 | 8 ^ 1) == 11
    1,
#endif
#if -7 / 2 == -3 && -7 % 2 == -1 && -8 >> 1 == -4 && ~0 == -1 && +-+1 == -1
    2,
#endif
#if 2147483647 + 1 > 0 && 1 << 40 == 1099511627776 && 0xffffffff + 1 != 0 && -0xffffffff < 0
    3,
#endif
#if -1 > 0u && ~0u == 18446744073709551615u && 0xffffffffffffffff > 0 && -1 / 2u == 0x7fffffffffffffff
    4,
#endif
#if (1 ? -1 : 0u) > 0 && (0u < 1) - 2 < 0 && !0u - 2 < 0 && -1 >> 1u < 0
    5,
#endif
#if (1 || 1 / 0) && !(0 && 1 % 0) && (0 ? 1 / 0 : 1) && (1 ? 1 : 1 / 0)
    6,
#endif
#if defined TWO && defined(EMPTY) && defined ( ADD ) && !defined THREE && HAS_TWO
    7,
#endif
#if not_a_macro == 0 && int == 0 && ADD == 0 && true == 0
    8,
#endif
#if ADD(TWO, ADD(1, 1)) == 4 EMPTY
    9,
#endif
#if 'a' == 97 && '\n' == 10 && '\377' < 0 && L'\x100' == 256 && 010 == 8 && 0b11 == 3 && 1LL == 1ul
    10,
#endif
#if (1 ? 2 : 0 ? 3 : 4) == 2 && (3 > 2 > 1) == 0 && (2 && 3) == 1
    11,
#endif
#if defined __LINE__ && defined __FILE__ && defined __has_include
    12,
#endif
#if __has_include(<stddef.h>) && __has_include("include/once.h") && !__has_include(<no/such.h>)
    13,
#endif
#ifndef TWO
    -1,
#elif 0
    -2,
#else
    14,
#endif
};

int main(void) {
    INT(branch); INT(odd_spacing); INTS(holds);
    return 0;
}
