#include "include/show.h"

struct row { int v[5]; };
struct node { struct row row; struct node *next; };
static struct row global = {{1, 2, 3, 4, 5}};

static struct row reversed(const struct row *from) {
    struct row to;
    for (int i = 0; i < 5; i++) to.v[i] = from->v[4 - i];
    return to;
}
static struct row from_global(void) { return reversed(&global); }
static struct row filled(int n) { return (struct row){{n, n + 1, n + 2, n + 3, n + 4}}; }
static int snapshot(struct row copy) { global.v[0] = 99; return copy.v[0]; }
static int two(struct row a, struct row b) { a.v[0] *= 100; return a.v[0] + b.v[0]; }
static struct row recursive(struct row r, int n) { if (!n) return r; r.v[n] += n; return recursive(r, n - 1); }

int main(void) {
    /* A result must not be built in the object that the callee still reads. */
    struct row a = global, b, c;
    a = reversed(&a); INTS(a);
    global = from_global(); INTS(global);
    a = (struct row){{a.v[1], a.v[0], [4] = a.v[2]}}; INTS(a);
    INT(snapshot(global)); INT(two(a, a)); INT(two(filled(1), filled(2)));
    INT(filled(10).v[2] + filled(20).v[3]);
    c = b = filled(7); b.v[0] = 0; INTS(b); INTS(c);
    INT((b = a).v[1]); INT((0, c).v[4]);
    struct row *same = &c; c = *same; INTS(c);
    b = recursive(c, 4); INTS(b); INTS(c);
    filled(0);
    struct row table[3] = {a, filled(30), c}, *p = table;
    *p++ = table[2]; INTS(table); INT(p - table);
    struct node tail = {b, 0}, head = {a, &tail};
    head = *head.next; INTS(head.row); INT(head.next == 0);
    struct { char c[1001]; } big = {{[1000] = 7}}, other;
    other = big; big.c[1000] = 0; INT(other.c[1000]);
    return 0;
}
