#if // error:
#endif
