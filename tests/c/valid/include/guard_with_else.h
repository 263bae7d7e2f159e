#ifndef GUARD_WITH_ELSE
#define GUARD_WITH_ELSE
1,
#else
2,
#endif
