#if 0
#else
#else // error: #else
#endif
