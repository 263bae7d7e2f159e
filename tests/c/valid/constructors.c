#include <stdio.h>
#include <stdlib.h>

static int ready;
__attribute__((constructor)) static void plain(void) { ready++; puts("constructor"); }
static void second(void) __attribute__((__constructor__));
static void second(void) { puts("second constructor"); }
__attribute__((destructor)) void last(void) { puts("last destructor"); }
__attribute__((destructor)) static void finish(void) { printf("destructor %d\n", ready); }
static void registered(void) { puts("atexit"); }

int main(void) {
    atexit(registered);
    printf("main %d\n", ready++);
    return 0;
}
