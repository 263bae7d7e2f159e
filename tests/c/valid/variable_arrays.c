#include "include/show.h"

static int calls;
static int length(int n) { calls++; return n; }

static void fill(int rows, int columns, int grid[rows][columns]) {
    for (int r = 0; r < rows; r++) for (int c = 0; c < columns; c++) grid[r][c] = r * 10 + c;
}
static int corner(int, int (*)[*]);
static int corner(int n, int (*grid)[n + 1]) { int last = n; n = 0; return grid[1][last] * 100 + sizeof *grid; }
static int effect(int n, char (*p)[n++]) { return n * 10 + sizeof *p; }

int main(void) {
    int n = 3, m = 4;
    int grid[n][m];
    /* The lengths were fixed by the declaration. */
    n = m = 100;
    fill(3, 4, grid); INTS(grid); INT(sizeof grid); INT(sizeof grid[0]); INT(corner(3, grid)); INT(effect(2, 0));
    typeof(grid[0]) *row = grid;
    INT((*++row)[1]); INT(row[1][2]); row += 1; INT(row - grid); INT(grid - row); row--; INT(**row);

    n = 2;
    typedef short pair[n++];
    pair a, b[3];
    INT(n); INT(sizeof a); INT(sizeof b); INT(sizeof(pair));
    double mixed[2][n][5];
    mixed[1][2][4] = 1.5; INT(sizeof mixed); INT(&mixed[1][2][4] - &mixed[1][2][0]); INT((char *)mixed[1][1] - (char *)mixed);
    INT(sizeof(int[length(5)])); INT(calls);
    char sized[length(2)], other[sizeof sized + 1];
    INT(sizeof sized + sizeof other); INT(calls);
    /* An operand of variable size is evaluated. */
    INT(sizeof grid[length(0)]); INT(calls); INT(sizeof grid[length(0)][0]); INT(_Alignof(int[length(1)])); INT(calls);
    INT(((int (*)[n])grid)[2][1]);
    unsigned char narrow = 200; long wide[narrow]; INT(sizeof wide);
    return 0;
}
