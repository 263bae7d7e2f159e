#if 1.5 // error:
#endif
