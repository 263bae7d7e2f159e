#include "include/show.h"

#define BOTH(from, value, to, format) { static const to folded = (to)(from)(value); volatile from source = value; \
    printf("%s %s to %s: " format " " format "\n", #from, #value, #to, folded, (to)source); }

static float halve(float x) { return x / 2; }
static int truncated(double x) { return x; }

int main(void) {
    BOTH(double, -2.9, int, "%d") BOTH(float, 200.7f, unsigned char, "%d") BOTH(double, -0.9, unsigned, "%u")
    BOTH(double, 4294967295.5, unsigned, "%u") BOTH(float, 3e9f, unsigned, "%u") BOTH(double, -0x1p63, long, "%ld")
    BOTH(double, 0x1p63, unsigned long, "%lu") BOTH(double, 1.8e19, unsigned long, "%lu") BOTH(float, 1e19f, unsigned long, "%lu")
    BOTH(double, 0.25, _Bool, "%d") BOTH(float, -0.0f, _Bool, "%d") BOTH(double, 1e-320, _Bool, "%d")
    BOTH(unsigned, 4294967295u, double, "%a") BOTH(unsigned, 4294967295u, float, "%a") BOTH(signed char, -3, float, "%a")
    BOTH(int, 16777217, float, "%a") BOTH(long, -9007199254740995, double, "%a") BOTH(unsigned long, -1ul, double, "%a")
    /* The lowest bit decides each of these roundings. */
    BOTH(unsigned long, 0x8000000000000401, double, "%a") BOTH(unsigned long, 0x8000008000000001, float, "%a")
    BOTH(long, 0x4000004000000001, float, "%a")
    BOTH(double, 0.1, float, "%a") BOTH(float, 0.1f, double, "%a") BOTH(double, 1e-46, float, "%a")

    volatile double zero = 0, one = 1, tenth = 0.1;
    volatile float big = 16777216;
    double nan = zero / zero;
    REAL(-zero); REAL(0 - zero); REAL(-zero + 0); REAL(-zero * 1); REAL(-one * 0); REAL(one / -zero); INT(zero == -zero);
    REAL(tenth * 10 - 1); REAL(tenth + 0.2 + 0.3); REAL(tenth + (0.2 + 0.3)); REAL(3 * one / 10);
    REAL(big + 1 + 1); REAL(big + 1.0); REAL(16777216.f + 1 + 1); REAL(1.f / 3); INT(big == 16777217); INT(0.1f == 0.1);
    INT(nan == nan); INT(nan != nan); INT(nan < one); INT(nan >= one); INT(!(nan <= one)); INT(!nan); INT((_Bool)nan);
    INT(nan ? 1 : 2); INT(-zero ? 1 : 2); INT(nan && tenth); INT(nan * 0 == 0); INT(nan - nan == 0);
    if (nan < one || nan > one || nan == one) printf("ordered\n");
    if (!(nan >= one) && nan != one) printf("unordered\n");
    REAL(halve(5)); INT(truncated(-7)); REAL(7 / 2 * one); REAL(one * 7 / 2);
    return 0;
}
