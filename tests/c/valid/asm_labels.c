#include "include/show.h"

unsigned long length_of(const char *) __asm__("" "str" "len");
int inside(int) asm("outside") __attribute__((noinline));
int inside(int n) { return n + 1; }
int variable __asm("renamed_variable") = 5;
/* The two names are exchanged, so a call that ignores the label reaches the other function. */
int toupper(int) __asm__("tolower");
int tolower(int) __asm__("toupper");
static int shared;

int main(void) {
    extern int parse(const char *) __asm__("atoi");
    static int local __asm__("renamed_local") = 6;
    int (*volatile pointer)(int) = toupper;
    INT(length_of("four")); INT(inside(1)); INT(variable + local); INT(parse("12")); INT(pointer('A'));

    int n = 3, calls = 0;
    double x = 1.5;
    __asm__("");
    shared = 1;
    asm volatile("" ::: "memory");
    __asm__ __volatile__("" : : "r"(n), "m"(shared), "i"(4) : "cc", "memory");
    asm("" : "+r"(n));
    asm("" : [value] "+x"(x));
    asm volatile("" :: "r"(calls++));
    INT(n); REAL(x); INT(calls); INT(shared);
    return 0;
}
