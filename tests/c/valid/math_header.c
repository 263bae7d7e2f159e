#include <float.h>
#include <math.h>
#include "include/show.h"

#define CLASSIFY(x) printf("%d: nan %d, inf %d, finite %d, normal %d, sign %d\n", fpclassify(x), !!isnan(x), isinf(x), \
                           !!isfinite(x), !!isnormal(x), !!signbit(x))
#define COMPARE(a, b) printf("%d %d %d %d %d %d\n", isgreater(a, b), isgreaterequal(a, b), isless(a, b), islessequal(a, b), \
                             islessgreater(a, b), isunordered(a, b))

double doubles[] = {0, -0.0, 1, -DBL_MAX, DBL_MIN, DBL_MIN / 2, -DBL_TRUE_MIN, HUGE_VAL, -INFINITY, NAN, -NAN};
float floats[] = {-0.0f, FLT_MAX, FLT_MIN, FLT_MIN / 2, -HUGE_VALF, __builtin_inf(), __builtin_nan("")};

int main(void) {
    for (int i = 0; i < COUNT(doubles); i++) CLASSIFY(doubles[i]);
    for (int i = 0; i < COUNT(floats); i++) CLASSIFY(floats[i]);
    CLASSIFY(1e-40f); CLASSIFY(1e-40); CLASSIFY(-INFINITY); CLASSIFY(NAN);
    for (int i = 0; i < COUNT(doubles); i += 3) COMPARE(doubles[i], floats[0]);
    COMPARE(1.0, 2.0f); COMPARE(doubles[2], 0);
    int i = 0, exponent;
    INT(!!isfinite(doubles[i++])); INT(fpclassify(doubles[i++]) == FP_ZERO); INT(islessgreater(doubles[i++], 0.0)); INT(i);

    volatile double x = -2.5, nan = NAN;
    REAL(fabs(x)); REAL(floor(x)); REAL(ceil(x / 5)); REAL(round(x)); REAL(rint(x)); REAL(trunc(x)); INT(lround(x));
    REAL(fmin(x, nan)); REAL(fmax(nan, x)); REAL(fmod(x, 2)); REAL(pow(x, 2)); REAL(sqrt(2)); REAL(sqrtf(-x)); INT(!!isnan(sqrt(x)));
    REAL(copysign(0, x)); REAL(fma(0.1, -4 * x, -1)); REAL(ldexp(x, 3)); REAL(frexp(x, &exponent)); INT(exponent);
    printf("%.9f %.9f %.4f %a %a %a\n", sin(x), atan2(1, x), expf(x), M_PI, DBL_EPSILON, FLT_EPSILON);
    return 0;
}
