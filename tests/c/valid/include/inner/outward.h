/* A quoted name is looked for beside the file that holds it. */
#include "../once.h"
#include "sibling.h"
