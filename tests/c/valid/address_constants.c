#include <stddef.h>
#include <string.h>
#include "include/show.h"

struct record { char tag; int values[3]; struct { short deep; } in; };
int numbers[5] = {10, 11, 12, 13, 14}, grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
struct record records[2] = {[1] = {'r', {7, 8, 9}, {6}}};
extern int later;
static int twice(int n) { return 2 * n; }

int *pointers[] = {numbers, numbers + 2, 1 + numbers, &numbers[4] - 1, &*numbers, &3[numbers], grid[1], *grid + 1,
                   &grid[1][2], records[1].values + 1, &(records + 1)->values[2], &later, (int *)((char *)numbers + 8),
                   1 ? &later : 0, (int[]){20, 21} + 1};
short *const deep = &records[1].in.deep;
int *end = (int *)(&numbers + 1), **second = &pointers[1];
long as_integer = (long)&numbers[1] + 4;
size_t offset = (size_t)&((struct record *)0)->values[2];
char *fixed = (char *)0x1000 + 5;
_Bool non_null = &later;
long distance = &numbers[4] - &numbers[1];
int (*functions[])(int) = {twice, &twice, *twice, 0};
size_t (*const from_libc)(const char *) = strlen;
struct ring { const struct ring *next; int id; };
extern const struct ring b;
const struct ring a = {&b, 1}, b = {&a, 2}, alone = {&alone, 3};
struct __attribute__((packed)) { char c; int *p; } unaligned = {1, &later};
int later = 99;

int main(void) {
    for (int i = 0; i < COUNT(pointers); i++) printf("%d ", *pointers[i]);
    INT(*deep); INT(end[-1]); INT(**second); INT(*(int *)as_integer); INT(offset); HEX(fixed); INT(non_null); INT(distance);
    INT(functions[0](1) + functions[1](2) + functions[2](3) + !functions[3]);
    INT(from_libc("four")); INT(from_libc == strlen);
    INT(a.next->id); INT(a.next->next->id); INT(alone.next->id); INT(*unaligned.p);
    static int local = 5, *to_local = &local;
    static const char *name = __func__;
    local++; INT(*to_local); TEXT(name);
    return 0;
}
