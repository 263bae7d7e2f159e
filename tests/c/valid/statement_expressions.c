#include "include/show.h"

#define MAX(a, b) ({ __typeof__(a) left = (a); __typeof__(b) right = (b); left > right ? left : right; })
#define TRY(x) ({ int result = (x); if (result < 0) return result; result; })
#define FIND(array, wanted) ({ __label__ found; int at; \
    for (at = 0; at < COUNT(array); at++) if (array[at] == wanted) goto found; \
    at = -1; found: at; })

struct triple { long a, b, c; };
static int add(int a, int b) { return a + b; }
static int tried(int a, int b) { return 100 + add(a * 2, TRY(b)); }

int main(void) {
    int n = 3, array[] = {5, 6, 7};
    INT(MAX(n++, 2)); INT(n); REAL(MAX(1, 2.5)); INT(tried(1, 2)); INT(tried(1, -2));
    INT(FIND(array, 7) * 10 + FIND(array, 8));
    INT(n * 2 + ({ int total = 0; for (int i = 0; i < n; i++) total += ({ int n = i; n * n; }); total; }));
    TYPE(({ (char)1; })); INT(sizeof({ array; })); INT(sizeof({ n++; 1L; })); INT(n); INT(({ array; })[1]);
    INT(({ struct triple t = {1, 2, 3}; t; }).c + ({ struct triple t = {10, 20, 30}; t; }).c);
    ({}); ({ if (n) n++; }); n ? ({ n++; (void)0; }) : (void)0; INT(n);
    INT(0 && ({ n = 0; 1; })); INT(({ static int count = 4; ++count; })); INT(({ switch (n) { case 6: n = 1; } n; }));
    int total = 0;
    for (int i = 0; i < 9; i++) total += add(i, ({ if (i == 1) continue; if (i == 4) break; 10; }));
    INT(total);
    total = add(1, ({ if (n) goto out; 2; }));
out:
    INT(total);
    for (n = 0; ({ int limit = 3; n < limit; }); ({ for (int k = 0; k < 2; k++) n++; })) printf("%d\n", n);
    int initialised[] = {({ int inner[] = {1, 2}; inner[1]; }), __extension__({ 3; })};
    INTS(initialised);
    return 0;
}
