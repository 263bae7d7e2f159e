#if defined(1) // error: defined
#endif
