#include "include/show.h"

/* Each function must see the macros as they were at its place in the file. */
#define N 1
static int one(void) { return N; }
#undef N
#define N 2
static inline int two(void) { return N; }
static int changes(void) {
    int before = N;
#undef N
#define N 3
    return before * 10 + N;
}
static inline int never_called(void) {
#define FROM_UNUSED 4
    return 0;
}
static int early(void) { int LATE = 5; return LATE; }
#define LATE 6
static int late(void) { return LATE + FROM_UNUSED + N; }

#define SAME(a) (a + 1)
#define SAME(a)   (a  /* the same */ +   1)
#undef NEVER_DEFINED
#define ADD(a, b) ((a) + (b))

#define STACKED 1
#pragma push_macro("STACKED")
#undef STACKED
#define STACKED(x) (x + 20)
#pragma push_macro("STACKED")
#undef STACKED
enum { STACKED = 300, undefined = STACKED };
#pragma pop_macro("STACKED")
enum { inner = STACKED(1) };
#pragma pop_macro("STACKED")
#pragma push_macro("ABSENT")
#define ABSENT 1
#pragma pop_macro("ABSENT")
#ifdef ABSENT
#error pop_macro must restore the absence of a macro
#endif

int main(void) {
    INT(one()); INT(two()); INT(changes()); INT(early()); INT(late());
    INT(undefined); INT(inner); INT(STACKED); INT(SAME(1));
    int chosen = ADD(1,
#ifdef ABSENT
        10, 20, 30)
#else
#define WITHIN 40
        WITHIN
#endif
    );
    INT(chosen);
#define int long
    INT(sizeof(int));
#undef int
    INT(sizeof(int));
    return 0;
}
