#include "include/show.h"

extern int absent_variable __attribute__((weak));
__attribute__((weak)) int absent_function(void);
int atoi(const char *) __attribute__((weak));
__attribute__((weak)) int defined_variable = 3;
__attribute__((weak)) int defined_function(void) { return 4; }
int (*in_data)(void) = absent_function;

int main(void) {
    /* The address of a weak name may be null, so tests of it cannot be folded. */
    INT(&absent_variable == 0); INT(!absent_function); INT((_Bool)&absent_variable); INT(in_data == 0);
    INT(absent_function ? absent_function() : -1);
    if (&absent_variable) INT(absent_variable);
    INT(atoi ? atoi("2") : -1); INT(defined_variable + defined_function());
    return 0;
}
