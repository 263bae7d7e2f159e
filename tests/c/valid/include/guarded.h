#ifndef GUARDED
#define GUARDED
5,
#endif
