#include <signal.h>
#include <stdio.h>
#include <sys/time.h>

struct flag { int is_set; };
static volatile struct flag whole;
static struct part { volatile int is_set; } part;

static void on_alarm(int signal) { part.is_set = whole.is_set, whole.is_set = signal; }

int main(void) {
    struct flag first;
    struct part second;
    signal(SIGALRM, on_alarm);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 2000}, {0, 2000}}, NULL);
    do first = whole; while (!first.is_set);
    do second = part; while (!second.is_set);
    signal(SIGALRM, SIG_IGN);
    printf("%d %d\n", first.is_set, second.is_set);
    return 0;
}
