#include <stdio.h>
#include <stdlib.h>

static int ready;
__attribute__((constructor)) static void plain(void) { ready++; puts("constructor"); }
__attribute__((constructor(300))) static void second(void) { puts("constructor 300"); }
static void first(void) __attribute__((__constructor__(200)));
static void first(void) { puts("constructor 200"); }
__attribute__((destructor(200))) void last(void) { puts("destructor 200"); }
__attribute__((destructor)) static void finish(void) { printf("destructor %d\n", ready); }
static void registered(void) { puts("atexit"); }

int main(void) {
    atexit(registered);
    printf("main %d\n", ready++);
    return 0;
}
