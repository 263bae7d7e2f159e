#ifdef // error:
#endif
