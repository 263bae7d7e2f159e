#include "include/show.h"

#pragma
#pragma unknown to everyone
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused"
#pragma STDC FP_CONTRACT OFF
#define PRAGMA(text) _Pragma(#text)
#define PACKED(declaration) PRAGMA(pack(push, 1)) declaration; PRAGMA(pack(pop))
#define DROP(x)

_Pragma("pack(2)") struct two { char c; long l; }; _Pragma("pack()")
PACKED(struct one { char c; long l; })
DROP(_Pragma("pack(1)"))
#if 0
#pragma pack(1)
_Pragma("pack(1)")
#endif
struct plain { char c; long l; };

#define KEPT 1
_Pragma("push_macro(\"KEPT\")")
#undef KEPT
_Pragma("pop_macro(\"KEPT\")")

static int before(void) { struct s { char c; int i; }; return sizeof(struct s); }
#pragma pack(1)
static int during(void) { struct s { char c; int i; }; return sizeof(struct s); }
static inline void never_called(void) {
#pragma pack(2)
}
struct leaked { char c; int i; };
#pragma pack()

int main(void) {
    LAYOUT(struct two); LAYOUT(struct one); LAYOUT(struct plain); LAYOUT(struct leaked);
    INT(KEPT); INT(before()); INT(during());
    int total = 0;
#pragma GCC unroll 4
    for (int i = 0; i < 5; i++) total += i;
    if (total == 0)
        _Pragma("GCC diagnostic pop")
        total = -1;
    INT(total);
    return 0;
}
