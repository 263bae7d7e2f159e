#if 1 / 0 // error: zero
#endif
