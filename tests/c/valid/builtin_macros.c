#include "include/show.h"

#define HERE __LINE__
#define TWICE(x) x * 10 + x
#define UNUSED(x) 0
#define QUOTE(x) #x
#define CAT(a, b) a##b
#define UNIQUE(a, b) CAT(a, b)

int first = __COUNTER__;
static inline int never_called(void) { return __COUNTER__; }
static int in_body(void) { return __COUNTER__; }
int UNIQUE(name, __COUNTER__) = 7;
#if __COUNTER__ != 4
#error the counter counts in conditions too
#endif

static const char *own_name(void) { return __func__; }

int main(void) {
    INT(first); INT(in_body()); INT(name3);
    INT(TWICE(__COUNTER__));
    INT(UNUSED(__COUNTER__) + sizeof QUOTE(__COUNTER__));
    INT(__COUNTER__);
    INT(HERE);
    /* Two
       lines. */ INT(HERE);
#line 100
    INT(__LINE__);
#line 200 "grammar.y"
    INT(__LINE__); TEXT(__FILE__);
#define PLACE 300 "back\\slash \"quoted\".l"
#line PLACE

    INT(__LINE__); TEXT(__FILE__);
#line 010
    INT(__LINE__); TEXT(__FILE__);
# 400 "marker.c"
    INT(__LINE__); TEXT(__FILE__);
#if 0
#line 1
#endif
    INT(__LINE__);
    INT(sizeof __DATE__); INT(sizeof __TIME__); INT(__TIME__[2]);
    INT(__STDC__); INT(__STDC_HOSTED__); INT(__STDC_VERSION__);
    INT(__x86_64__ + __linux__ + __LP64__ + __ELF__);
    INT(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
    TEXT(own_name()); TEXT(__FUNCTION__); INT(sizeof __func__); TYPE(__func__);
    return 0;
}
