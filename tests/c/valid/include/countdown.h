#if !defined DEPTH
#define DEPTH 2
#elif DEPTH == 2
#undef DEPTH
#define DEPTH 1
#else
#undef DEPTH
#define DEPTH 0
#endif
DEPTH,
#if DEPTH
#include "countdown.h"
#endif
9,
