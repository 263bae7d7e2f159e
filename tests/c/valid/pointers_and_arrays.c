#include <stddef.h>
#include "include/show.h"

struct odd { char bytes[7]; };
extern int completed[];
int completed[5];
int tentative[];
static int grid[3][4] = {{0, 1, 2, 3}, {10, 11, 12, 13}, {20, 21, 22, 23}};

static int adjusted(int a[static 2], int b[const], int rows[][4], int f(void)) {
    a++;
    return sizeof(a + 0) + *a + *b + rows[1][1] + (f == 0);
}

int main(void) {
    int *p = &grid[1][2], (*row)[4] = grid, **indirect = &p;
    signed char back = -2; unsigned char forth = 1; unsigned wide = 2; int minus = -1;
    INT(p[back]); INT(p[forth]); INT(*(p - wide)); INT(minus[p]); INT(*(1 + p)); INT(*(p - minus)); INT(p[(_Bool)wide]);
    INT(row[2][1]); INT((*++row)[3]); INT(**(row + minus)); INT(1[grid][2]); INT(row - grid); INT((*indirect)[1]);
    INT(sizeof grid); INT(sizeof *grid); INT(sizeof &grid); INT(sizeof *&grid); INT(sizeof(0, grid));
    INT((char *)(&grid + 1) - (char *)grid); INT(&*p == p); INT(&grid[3] - grid);
    struct odd odds[9], *first = odds, *last = &odds[8];
    INT(last - first); INT(first - last); INT((char *)--last - (char *)first++);
    INT(first < last); INT(first >= last); INT(first != NULL); INT(0 == first); INT(!first);
    void *bytes = grid;
    INT(*(int *)(bytes + 4)); bytes += 16; bytes++; INT(bytes - (void *)grid); INT(sizeof(void));
    INT(adjusted(grid[0], grid[2], grid, 0)); INT(sizeof completed); INT(tentative[0]);
    char from[] = "copy", to[5], *s = from, *d = to;
    while ((*d++ = *s++)) {}
    TEXT(to); INT(d - to);
    return 0;
}
