#include "include/show.h"
#include "include/show.h"

#define QUOTED "include/once.h"
#include QUOTED
#include "include/../include/once.h"
#define QUOTE(x) #x
#define HEADER(name) QUOTE(include/inner/name.h)
#include HEADER(outward)
#define ANGLED <stddef.h>
#include ANGLED
#define SYSTEM(name) <name.h>
#include SYSTEM(limits)
/* Macros are not expanded in a plain header name. */
#define stdbool wrong
#include <stdbool.h> // a comment
#include"float.h"

enum {
#define COLOUR(name, value) name = value,
#include "include/colours.h"
};

int countdown[] = {
#include "include/countdown.h"
};

/* Only the last of these files may be skipped on sight of its guard. */
int guards[] = {
#include "include/guard_with_else.h"
#include "include/guard_with_else.h"
#include "include/guard_with_tail.h"
#include "include/guard_with_tail.h"
#include "include/guarded.h"
#include "include/guarded.h"
#undef GUARDED
#include "include/guarded.h"
};

int main(void) {
#define COLOUR(name, value) printf("%s %d\n", #name, name);
#include "include/colours.h"
    INT(defined_once); INT(sibling_line); INT(sibling_level);
    INT(sizeof(ptrdiff_t) + CHAR_BIT + true + FLT_RADIX);
    INTS(countdown); INTS(guards);
    return 0;
}
