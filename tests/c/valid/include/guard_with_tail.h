#ifndef GUARD_WITH_TAIL
#define GUARD_WITH_TAIL
3,
#endif
4,
