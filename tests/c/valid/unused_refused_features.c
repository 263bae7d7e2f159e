#include "include/show.h"

/* None of this is written out, so none of it may be refused. */
long double extended(long double);
double _Complex rotate(float _Complex);
unsigned __int128 product(__int128, __uint128_t, __int128_t);
_Float128 quadruple(_Float128, _Float64x, _Float32, _Float64, _Float32x);
typedef float four __attribute__((vector_size(16)));
four blend(four, four);
extern _Thread_local int per_thread;
extern __thread int per_thread_too;
extern _Atomic int counter;
extern _Atomic(long) wide_counter;
extern long double precise;
struct mixed { char c; long double l; __int128 i; four v; float _Complex z; int last; };

static inline long double twice(long double x) { return x * 2.0L + precise; }
static inline double through_another(double x) { return twice(x); }
static inline double real_part(double _Complex z) { return __real__ (z * z); }
static inline unsigned long high(unsigned long a, unsigned long b) { return (unsigned __int128)a * b >> 64; }
static inline four sum(four a, four b) { return a + b * (four){a[0], 2, 3, 4}; }
static inline int next(int *p) { return __atomic_fetch_add(p, 1, __ATOMIC_SEQ_CST) + __sync_fetch_and_add(p, 1) + counter++; }
static inline int own(void) { return per_thread + per_thread_too; }
static inline unsigned ticks(void) { unsigned low; __asm__ volatile("rdtsc" : "=a"(low) : : "edx"); return low; }

int main(void) {
    LAYOUT(long double); LAYOUT(double _Complex); LAYOUT(__int128); LAYOUT(four); LAYOUT(struct mixed);
    INT(sizeof(1.0L + 1)); INT(sizeof extended(1)); INT(_Generic(1.0, long double: extended(1), double: 2));
    struct mixed m;
    m.last = 3; INT(m.last);
    return 0;
}
