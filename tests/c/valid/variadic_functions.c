#include <stdarg.h>
#include <stdio.h>

struct ints { long a; int b; };
struct reals { double a; float b; };
struct mixed { double a; int b; };
struct tiny { char c[3]; };
struct large { long v[3]; };
struct aligned { _Alignas(16) long a; long b, c; };

static void print_list(const char *kinds, va_list list) {
    for (; *kinds; kinds++) switch (*kinds) {
        case 'i': printf("%d ", va_arg(list, int)); break;
        case 'l': printf("%ld ", va_arg(list, long)); break;
        case 'd': printf("%g ", va_arg(list, double)); break;
        case 's': printf("%s ", va_arg(list, char *)); break;
        case 'I': { struct ints s = va_arg(list, struct ints); printf("%ld,%d ", s.a, s.b); break; }
        case 'R': { struct reals s = va_arg(list, struct reals); printf("%g,%g ", s.a, s.b); break; }
        case 'M': { struct mixed s = va_arg(list, struct mixed); printf("%g,%d ", s.a, s.b); break; }
        case 'T': printf("%d ", va_arg(list, struct tiny).c[2]); break;
        case 'L': printf("%ld ", va_arg(list, struct large).v[2]); break;
        case 'A': printf("%ld ", va_arg(list, struct aligned).c); break;
    }
    puts("");
}
static void print(const char *kinds, ...) { va_list list; va_start(list, kinds); print_list(kinds, list); va_end(list); }

static int take(va_list *list) { return va_arg(*list, int); }
static void copies(int n, ...) {
    struct { va_list list; } held;
    va_list list;
    va_start(list, n);
    take(&list);
    va_copy(held.list, list);
    for (int i = 1; i < n; i++) printf("%d ", take(&list));
    for (int i = 1; i < n; i++) printf("%d ", va_arg(held.list, int));
    va_end(held.list); va_end(list);
    va_start(list, n);
    printf("%d\n", take(&list));
    va_end(list);
}

/* The result's address and the named parameters use up registers first. */
static struct large crowded(struct large named, double x, struct mixed m, int a, int b, int c, int d, int e, ...) {
    va_list list;
    va_start(list, e);
    named.v[0] = va_arg(list, int) + e;
    named.v[1] = va_arg(list, double) + x + m.a;
    va_end(list);
    return named;
}

static void to_libc(const char *format, ...) { va_list list; va_start(list, format); vprintf(format, list); va_end(list); }

int main(void) {
    struct ints I = {1, 2}; struct reals R = {3.5, 4.5f}; struct mixed M = {5.5, 6};
    struct tiny T = {{7, 8, 9}}; struct large L = {{10, 11, 12}}; struct aligned A = {13, 14, 15};
    print("");
    print("iiiids", (char)-1, (unsigned char)255, (short)-2, (_Bool)7, 1.5f, "text");
    print("ldldldldldldldldldld", 1L, .1, 2L, .2, 3L, .3, 4L, .4, 5L, .5, 6L, .6, 7L, .7, 8L, .8, 9L, .9, 1L << 40, 1e9);
    print("IRMTL", I, R, M, T, L);
    print("iiiiIiI", 1, 2, 3, 4, I, 5, I);
    print("dddddddRdR", 1., 2., 3., 4., 5., 6., 7., R, 8., R);
    print("iiiiiMdT", 1, 2, 3, 4, 5, M, 6., T);
    print("LAiA", L, A, 1, A);
    copies(8, 1, 2, 3, 4, 5, 6, 7, 8);
    L = crowded(L, 0.5, M, 0, 0, 0, 0, 20, 300, 4000.0);
    void (*volatile indirect)(const char *, ...) = to_libc;
    indirect("%ld %ld %ld %s %g %c %d %g\n", L.v[0], L.v[1], L.v[2], "s", 2.5, 'c', 7, 8.5f);
    return 0;
}
