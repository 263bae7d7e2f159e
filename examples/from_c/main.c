// Calls solve.si, and survives a call that indexes out of range.
//
//     sic -O2 --emit=obj,header solve.si && cc main.c solve.o -o solve && ./solve
#include <setjmp.h>
#include <stdio.h>

#include "solve.h"

static jmp_buf after_trap;

// Si code calls this, if the host defines it, before a trap would end the process.
void si_on_trap(const char *cause) {
    printf("trapped: %s\n", cause);
    longjmp(after_trap, 1);
}

int main(void) {
    double a[] = {2, 1, -1, -3, -1, 2, -2, 1, 2};
    double b[] = {8, -11, -3};
    // Each slice crosses as a pointer and a length.
    if (solve(a, 9, b, 3)) printf("x = %.3f, y = %.3f, z = %.3f\n", b[0], b[1], b[2]);

    if (setjmp(after_trap) == 0) solve(a, 4, b, 3);
    puts("still running");
    return 0;
}
