#include "include/show.h"

static inline int counter(void) { static int count; return ++count; }
inline int made_external(int n) { return n + 1; }
extern int made_external(int);
int declared_first(int);
inline int declared_first(int n) { return n + 2; }
extern inline int extern_inline(int n) { return n + 3; }
static __inline__ __attribute__((always_inline)) int forced(int n) { n *= 2; return n; }
__attribute__((noinline)) static int kept(int n) { return n + 4; }

/* Neither gives an external definition, so libc's may serve and must not be replaced. */
inline int toupper(int c) { return c >= 'a' && c <= 'z' ? c - 32 : c; }
extern __inline __attribute__((gnu_inline)) int tolower(int c) { return c >= 'A' && c <= 'Z' ? c + 32 : c; }
/* There is no other definition of this one, so it must be inlined or given a local copy. */
extern __inline __attribute__((gnu_inline, always_inline)) int only_inline(int n) { return n + 5; }

int missing(void);
static inline int unused(void) { return missing(); }
static inline int unused_caller(void) { return unused(); }
static inline int defined_later(int);
static inline int only_in_table(int n) { return defined_later(n) + 1; }
static int (*table[])(int) = {only_in_table, made_external, declared_first, extern_inline, toupper, tolower};
static inline int defined_later(int n) { return n ? n + defined_later(n - 1) : 0; }

int main(void) {
    counter(); counter(); INT(counter());
    int n = 5;
    INT(forced(n) + n); INT(kept(1)); INT(only_inline(1)); INT(toupper('q')); INT(tolower('Q'));
    for (int i = 0; i < COUNT(table); i++) INT(table[i]('a'));
    return 0;
}
