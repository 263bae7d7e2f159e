#if defined(1) // error: name of a macro
#endif
