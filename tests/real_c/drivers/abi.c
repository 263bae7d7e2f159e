// What both sides of a random signature call. gcc compiles it. Each line printed is a seed and what was wrong.
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static int current;

long opaque(long value) {
    if ((long)__builtin_frame_address(0) % 16) dprintf(1, "%d the stack is not aligned\n", current);
    return value;
}

void same(const char *name, long actual, long expected) {
    if (opaque(actual) != expected) dprintf(1, "%d %s is %#lx, not %#lx\n", current, name, actual, expected);
}

void same_real(const char *name, double actual, double expected) {
    if (actual != expected) dprintf(1, "%d %s is %a, not %a\n", current, name, actual, expected);
}

// In a process of its own, so that a crash spoils no other call.
void attempt(int seed, void (*call)(void)) {
    current = seed;
    if (fork() == 0) {
        alarm(60);
        call();
        _exit(0);
    }
    int status = -1;
    wait(&status);
    if (status) dprintf(1, "%d ended with status %d\n", seed, status);
}
