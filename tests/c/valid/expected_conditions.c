#include "include/show.h"

#define LIKELY(x) __builtin_expect(!!(x), 1)
#define UNLIKELY(x) __builtin_expect(!!(x), 0)

static void try(int a, int b) {
    int hints = 0;
    if (LIKELY(a || b)) INT(1); else INT(2);
    if (!UNLIKELY(a && b) && LIKELY(!a || b)) INT(3);
    INT(LIKELY(a && b) << 40); INT(-UNLIKELY(a || b)); INT((hints, LIKELY(a || b)) << 33);
    INT(UNLIKELY(a || b) ? 5 : 6); INT(1 + LIKELY(UNLIKELY(a && b) || b)); INT((int)(LIKELY(a || b) / 2.0 * 4));
    INT(__builtin_expect(a || b, 1 + hints++)); INT(__builtin_expect(a && b, hints++)); INT(hints);
    INT(__builtin_expect(a, b || a)); INT(sizeof LIKELY(a || b)); TYPE(LIKELY(a || b)); TYPE(!LIKELY(a || b));
    LIKELY(a || hints++); INT(hints);
    while (LIKELY(a < 3 && b < 3)) a++;
    INT(a);
}

int main(void) {
    for (int i = 0; i < 4; i++) try(i & 1, i & 2);
    return 0;
}
