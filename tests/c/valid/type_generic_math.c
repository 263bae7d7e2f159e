#include <tgmath.h>
#include "include/show.h"

#define BOTH(x) printf("%s : %s %.17g\n", #x, TYPE_NAME(x), (double)(x))

int main(void) {
    float f = 2; double d = 2; int i = 2, out;
    BOTH(sqrt(f)); BOTH(sqrt(d)); BOTH(sqrt(i)); BOTH(fabs(-i)); BOTH(floor(sqrt(f) * 10)); BOTH((sqrt)(f));
    BOTH(pow(f, f)); BOTH(pow(f, i)); BOTH(fmax(d, f)); BOTH(fma(f, f, f)); BOTH(fma(f, f, 1L));
    BOTH(ldexp(f, i)); BOTH(frexp(f, &out)); BOTH(lround(f)); BOTH(remquo(f, 0.75f, &out));
    BOTH(ceil(i++)); INT(i);
    return 0;
}
