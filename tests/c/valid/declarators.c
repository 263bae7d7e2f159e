#include <stdlib.h>
#include "include/show.h"

typedef int unary(int), *int_pointer, triple[3];
static unary inc, dec;
static int inc(int n) { return n + 1; }
static int (dec)(int (n)) { return n - 1; }
static int (*pick(int which))(int) { return which ? inc : dec; }
static unary *table[2] = {inc, dec};
static int (*(*whole_table(void))[2])(int) { return &table; }
static int (*row(int n))[3] { static triple rows[2] = {{1, 2, 3}, {4, 5, 6}}; return rows + n; }
static int compose(unary f, int (*)(int), int);
static int compose(unary f, int g(int), int n) { return f((*g)(n)); }
struct machine { struct machine (*step)(int *); };
static struct machine stop(int *n) { *n *= 2; return (struct machine){0}; }
static struct machine start(int *n) { *n += 3; return (struct machine){stop}; }
static int descending(const void *a, const void *b) { return *(const int *)b - *(const int *)a; }
long unsigned static const volatile int long any_order = 1;
int typedef late_typedef;
;

int main(void) {
    INT(pick(1)(5)); INT((***pick)(0)(5)); INT((&inc)(1)); INT((*whole_table())[1](9)); INT((*row(1))[2]); INT(compose(inc, inc, 0));
    int (*(*chooser)(int))(int) = pick, n = 1, *p = &n, array[2] = {1, 2}, function(void);
    INT(chooser(n)(*p + array[1])); INT(table[0] == inc); INT(table[0] == table[1]);
    for (struct machine m = {start}; m.step; m = m.step(&n)) {}
    INT(n);
    unary **cursor = table; INT((*cursor++)(0)); INT(cursor - table);
    void (*erased)(void) = (void (*)(void))dec; void *data = inc;
    INT(((unary *)erased)(3)); INT(((int (*)(int))data)(3));
    INT(sizeof(int *[3])); INT(sizeof(int (*)[3])); INT(sizeof(char (*[2][3])(void))); INT(sizeof(short ([2])[5])); INT(sizeof(triple[2]));
    const int_pointer fixed_pointer = &n; *fixed_pointer = 2; TYPE(fixed_pointer);
    const triple fixed_elements = {3}; TYPE(fixed_elements);
    int *const *volatile __restrict deep = &fixed_pointer; INT(**deep); TYPE(any_order); TYPE((late_typedef)0);
    int sorted[] = {3, 9, 1, 7};
    qsort(sorted, 4, sizeof *sorted, descending); INTS(sorted);
    return 0;
}
