#include <signal.h>
#include <sys/time.h>
#include "include/show.h"

static volatile sig_atomic_t fired;
static void handler(int signal) { fired = signal; }
struct device { volatile int status; volatile unsigned mode : 3, ready : 1; };

int main(void) {
    /* The loop ends only if the flag is read each time. */
    signal(SIGALRM, handler);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 2000}, 0);
    while (!fired) {}
    INT(fired == SIGALRM);
    fired = 0;
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 2000}, 0);
    for (volatile sig_atomic_t *p = &fired; !*p;) {}

    volatile int v = 1;
    volatile double d = 0.5;
    volatile char bytes[3] = {1, 2};
    v; (void)v;
    INT(v++); INT(v += 3); INT(v = 9); REAL(d *= v); INT(bytes[1] + bytes[2]); INT(bytes[0] = 257);
    struct device device = {1, 2, 1}, *volatile p = &device;
    p->mode += 7; p->status <<= 4; INT(p->mode); INT(p->ready); INT(p->status);
    volatile struct device whole = device;
    whole.status++; device = whole; INT(device.status);
    return 0;
}
