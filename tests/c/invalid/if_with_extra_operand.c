#if 1 2 // error:
#endif
