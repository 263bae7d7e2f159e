// A generated function, long in the source, of which only one store has any effect.
#include <stdint.h>
#include <stdio.h>

enum { EVENTS = 1000, VERBOSE = 0 };

static uint32_t events[EVENTS];
static uint32_t latest;
static uint32_t seed = 29;

static int next_random(void) {
    seed = seed * 1664525 + 1013904223;
    return (int)(seed >> 8);
}

static void observe(uint32_t event) {
    uint32_t t0 = (event ^ event >> 3) * 11 + event;
    uint32_t t1 = (t0 ^ t0 >> 4) * 13 + event;
    uint32_t t2 = (t1 ^ t1 >> 5) * 15 + event;
    uint32_t t3 = (t2 ^ t2 >> 6) * 17 + event;
    uint32_t t4 = (t3 ^ t3 >> 7) * 19 + event;
    uint32_t t5 = (t4 ^ t4 >> 8) * 21 + event;
    uint32_t t6 = (t5 ^ t5 >> 9) * 23 + event;
    uint32_t t7 = (t6 ^ t6 >> 10) * 25 + event;
    uint32_t t8 = (t7 ^ t7 >> 11) * 27 + event;
    uint32_t t9 = (t8 ^ t8 >> 12) * 29 + event;
    uint32_t t10 = (t9 ^ t9 >> 13) * 31 + event;
    uint32_t t11 = (t10 ^ t10 >> 14) * 33 + event;
    uint32_t t12 = (t11 ^ t11 >> 15) * 35 + event;
    uint32_t t13 = (t12 ^ t12 >> 3) * 37 + event;
    uint32_t t14 = (t13 ^ t13 >> 4) * 39 + event;
    uint32_t t15 = (t14 ^ t14 >> 5) * 41 + event;
    uint32_t t16 = (t15 ^ t15 >> 6) * 43 + event;
    uint32_t t17 = (t16 ^ t16 >> 7) * 45 + event;
    uint32_t t18 = (t17 ^ t17 >> 8) * 47 + event;
    uint32_t t19 = (t18 ^ t18 >> 9) * 49 + event;
    uint32_t t20 = (t19 ^ t19 >> 10) * 51 + event;
    uint32_t t21 = (t20 ^ t20 >> 11) * 53 + event;
    uint32_t t22 = (t21 ^ t21 >> 12) * 55 + event;
    uint32_t t23 = (t22 ^ t22 >> 13) * 57 + event;
    uint32_t t24 = (t23 ^ t23 >> 14) * 59 + event;
    uint32_t t25 = (t24 ^ t24 >> 15) * 61 + event;
    uint32_t t26 = (t25 ^ t25 >> 3) * 63 + event;
    uint32_t t27 = (t26 ^ t26 >> 4) * 65 + event;
    uint32_t t28 = (t27 ^ t27 >> 5) * 67 + event;
    uint32_t t29 = (t28 ^ t28 >> 6) * 69 + event;
    uint32_t t30 = (t29 ^ t29 >> 7) * 71 + event;
    uint32_t t31 = (t30 ^ t30 >> 8) * 73 + event;
    uint32_t t32 = (t31 ^ t31 >> 9) * 75 + event;
    uint32_t t33 = (t32 ^ t32 >> 10) * 77 + event;
    uint32_t t34 = (t33 ^ t33 >> 11) * 79 + event;
    uint32_t t35 = (t34 ^ t34 >> 12) * 81 + event;
    uint32_t t36 = (t35 ^ t35 >> 13) * 83 + event;
    uint32_t t37 = (t36 ^ t36 >> 14) * 85 + event;
    uint32_t t38 = (t37 ^ t37 >> 15) * 87 + event;
    uint32_t t39 = (t38 ^ t38 >> 3) * 89 + event;
    if (VERBOSE) printf("%u\n", t39);
    latest = event;
}

int main(void) {
    for (int i = 0; i < EVENTS; i++) events[i] = next_random();
    uint32_t hash = 0;
    for (int round = 0; round < 100000; round++) {
        observe(hash);
        events[round % EVENTS] = latest;
        for (int i = 0; i < EVENTS; i++) {
            observe(events[i] ^ i);
            hash = hash * 3 + latest;
        }
    }
    printf("%u\n", hash);
    return 0;
}
