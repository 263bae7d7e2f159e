// Schedules for tasks that wait for each other: a topological order, then the critical path.
#include <stdint.h>
#include <stdio.h>

enum { TASKS = 5000, MAX_FOLLOWERS = 6 };

typedef struct { int duration, earliest, latest, waiting, count, followers[MAX_FOLLOWERS]; } Task;

static Task tasks[TASKS];
static int order[TASKS];
static uint32_t seed = 606;

static int next_random(void) {
    seed = seed * 1664525 + 1013904223;
    return (int)(seed >> 8);
}

static int min(int a, int b) { return a < b ? a : b; }
static int max(int a, int b) { return a > b ? a : b; }

static void shuffle(int *items, int length) {
    for (int i = 0; i < length; i++) {
        int j = next_random() % (i + 1);
        items[i] = items[j];
        items[j] = i;
    }
}

static void make_tasks(void) {
    shuffle(order, TASKS);
    for (int i = 0; i < TASKS; i++) tasks[i] = (Task){.duration = 1 + next_random() % 50};
    for (int i = 0; i < TASKS - 1; i++) {
        int task = order[i];
        tasks[task].count = 1 + next_random() % MAX_FOLLOWERS;
        for (int k = 0; k < tasks[task].count; k++) {
            int follower = order[i + 1 + next_random() % min(200, TASKS - 1 - i)];
            tasks[task].followers[k] = follower;
            tasks[follower].waiting++;
        }
    }
}

// Fills `order`, and gives the time at which the last task ends.
static int schedule(void) {
    int ready = 0;
    for (int i = 0; i < TASKS; i++) {
        if (tasks[i].waiting == 0) order[ready++] = i;
    }
    int finish = 0;
    for (int done = 0; done < TASKS; done++) {
        int task = order[done];
        int end = tasks[task].earliest + tasks[task].duration;
        finish = max(finish, end);
        for (int k = 0; k < tasks[task].count; k++) {
            int follower = tasks[task].followers[k];
            tasks[follower].earliest = max(tasks[follower].earliest, end);
            if (--tasks[follower].waiting == 0) order[ready++] = follower;
        }
    }
    return finish;
}

static int slack(Task *task, int finish) {
    for (int k = 0; k < task->count; k++) finish = min(finish, tasks[task->followers[k]].latest);
    task->latest = finish - task->duration;
    return task->latest - task->earliest;
}

int main(void) {
    int total_time = 0;
    long total_slack = 0;
    for (int round = 0; round < 550; round++) {
        make_tasks();
        int finish = schedule();
        total_time += finish;
        for (int i = 0; i < TASKS; i++) total_slack += slack(&tasks[order[TASKS - 1 - i]], finish);
    }
    printf("%d\n%ld\n", total_time, total_slack);
    return 0;
}
