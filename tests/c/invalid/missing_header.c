#include "no_such_header.h" // error: no_such_header.h
