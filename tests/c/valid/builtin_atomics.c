#include <pthread.h>
#include "include/show.h"

#define ROUND_TRIP(type, value) { type cells[3] = {0}; __atomic_store_n(&cells[1], value, __ATOMIC_SEQ_CST); \
    printf("%s: %lld %s\n", #type, (long long)__atomic_load_n(&cells[1], __ATOMIC_RELAXED), \
           TYPE_NAME(__atomic_load_n(cells, __ATOMIC_ACQUIRE))); BYTES(cells); }

static int flag, message;
static void *sender(void *unused) {
    message = 42;
    __atomic_store_n(&flag, 1, __ATOMIC_RELEASE);
    return 0;
}

int main(void) {
    ROUND_TRIP(signed char, -2) ROUND_TRIP(unsigned char, 254) ROUND_TRIP(short, -3) ROUND_TRIP(unsigned, -4)
    ROUND_TRIP(long, -5) ROUND_TRIP(_Bool, 1)
    int *pointer;
    __atomic_store_n(&pointer, &message, __ATOMIC_RELAXED);
    __sync_synchronize();
    /* The loop ends only if the load stays in it. */
    pthread_t thread;
    if (pthread_create(&thread, 0, sender, 0)) return 1;
    while (!__atomic_load_n(&flag, __ATOMIC_ACQUIRE)) {}
    INT(*__atomic_load_n(&pointer, __ATOMIC_SEQ_CST));
    return pthread_join(thread, 0);
}
