/* Comments and strings may hold any bytes: ÿþ Ã  */
#include "include/show.h"
#define TWO 1 + \
    1

int main(void) { // café
   static const char latin[] = "café ÿ	";
    BYTES(latin); INT(TWO); INT(__LINE__);
    return 0;
} // no newline follows