// stopwatch REPORT COMMAND...: runs the command, and writes its seconds and peak resident bytes to the file REPORT.
//
// A child's peak starts at its parent's, so the parent must be a small process, which Python is not.
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

// Ends a command that would never finish.
enum { CPU_SECONDS_LIMIT = 1200 };

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

int main(int argc, char **argv) {
    if (argc < 3) return 2;
    setrlimit(RLIMIT_CPU, &(struct rlimit){CPU_SECONDS_LIMIT, CPU_SECONDS_LIMIT});
    double start = now();
    pid_t child = fork();
    if (child == 0) {
        execvp(argv[2], argv + 2);
        perror(argv[2]);
        _exit(127);
    }
    int status;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) < 0) return 127;
    double seconds = now() - start;

    FILE *report = fopen(argv[1], "w");
    if (!report || fprintf(report, "%.9f %ld\n", seconds, usage.ru_maxrss * 1024) < 0 || fclose(report)) return 127;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
