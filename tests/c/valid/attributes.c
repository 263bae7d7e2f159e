#include <stdlib.h>
#include <stdnoreturn.h>
#include "include/show.h"

#define A(...) __attribute__((__VA_ARGS__))
A() A(,) A(unused, cold) static int A(noinline) before(void) { return 1; }
int after(const char *, ...) A(format(printf, 1, 2), nonnull(1)) A(__nothrow__, __leaf__, warn_unused_result);
A(const) static int squared(int n) { return n * n; }
A(pure, hot) static int first(const int *p A(unused), A(unused) int n) { return *p; }
A(malloc, alloc_size(1), returns_nonnull) static void *allocate(size_t n) { return malloc(n); }
A(visibility("hidden")) int hidden = 2;
A(visibility("default"), used) int shown = 3, A(unused) other A(deprecated("text"));
int *A(unused) const pointer = &hidden, (A(unused) *function)(int) = squared;
struct A(may_alias) tagged { int member A(unused), bits : 3 A(unused); } A(unused) object = {4, 1};
typedef int byte A(mode(QI)), word A(__mode__(__word__));
typedef unsigned half A(mode(HI));
__extension__ typedef long long extended;
static noreturn void leave(void) { printf("leaving\n"); exit(0); }
static int ends_in_exit(int n) { if (n) return n; leave(); }

int main(void) {
    int n = 5, seen = first(&n, 0);
    n++;
    INT(seen * 10 + first(&n, 0)); INT(before() + function(3) + *pointer + shown + object.member);
    free(allocate(1));
    LAYOUT(byte); LAYOUT(word); INT((half)-1); INT(__extension__ (__signed__ char)200); INT((A(unused) __const int)1.5);
label: A(unused);
    INT(ends_in_exit(1));
    ends_in_exit(0);
    return 1;
}
