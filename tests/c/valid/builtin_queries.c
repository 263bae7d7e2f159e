#include "include/show.h"

#define SAME(a, b) INT(__builtin_types_compatible_p(a, b))
struct s { char c; struct { short pad; int row[4][2]; } in[3]; union { char u; long deep; }; };
enum one { a }; enum other { b };
int never_defined(void);
int folded[] = {__builtin_constant_p(1 + 2), __builtin_choose_expr(0, 1, 2), __builtin_expect(3, 0), __builtin_offsetof(struct s, deep)};

static int sign(int n) {
    if (n > 0) return 1;
    if (n <= 0) return -1;
    __builtin_unreachable();
}

int main(void) {
    volatile int unknown = 2;
    int n = 4;
    SAME(int, const int); SAME(int, signed); SAME(long, long long); SAME(char, signed char); SAME(int *, const int *);
    SAME(int[], int[3]); SAME(int[2], int[3]); SAME(int[2], int *); SAME(enum one, unsigned); SAME(enum one, enum other);
    SAME(int (*)(), int (*)(int)); SAME(int (*)(), int (*)(char)); SAME(void(int[]), void(int *const)); SAME(int(int), int(int, ...));
    SAME(struct { int x; }, struct { int x; }); SAME(__typeof__("ab"), char[3]);
    TYPE(__builtin_choose_expr(1, 1.5f, never_defined())); INT(__builtin_choose_expr(sizeof n == 8, n++, 7));
    __builtin_choose_expr(1, n, unknown) += 1; INT(n);
    INT(__builtin_constant_p(sizeof n * 2)); INT(__builtin_constant_p(1.5)); INT(__builtin_constant_p(unknown));
    INT(__builtin_constant_p(never_defined()));
    INT(__builtin_offsetof(struct s, in[2].row[1][1])); INT(__builtin_offsetof(struct s, in[unknown].pad)); INTS(folded);
    INT(__builtin_expect(n++, 0)); INT(n); TYPE(__builtin_expect(n, 1)); INT(__builtin_expect(1L << 40, 0));
    if (__builtin_expect(n == 6, 0) && !__builtin_expect(!n, 1)) printf("unexpected\n");
    if (!unknown) __builtin_trap();
    __builtin_prefetch(&n); __builtin_prefetch(&n, 1, 3);
    INT(*(int *)__builtin_assume_aligned(&n, 4)); INT(sign(unknown));
    return 0;
}
