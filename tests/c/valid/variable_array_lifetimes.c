#include "include/show.h"

/* Each loop would overflow the stack if one way out of its block kept the array. */
enum { rounds = 2000 };
static volatile int size = 65536;
static int touch(volatile char *p, int n) { p[0] = 1; p[n - 1] = 1; return p[0]; }
#define ARRAY(name) char name[size]; total += touch(name, sizeof name)

static int recursive(int n) {
    int own[n + 1];
    for (int i = 0; i <= n; i++) own[i] = n;
    return n ? recursive(n - 1) + own[0] + own[n] : 0;
}
static int eight(int a, int b, int c, int d, int e, int f, int g, int h) { return g + h; }

int main(void) {
    int total = 0, i;
    char outer[size];
    outer[0] = 42;
    for (i = 0; i < rounds; i++) { ARRAY(a); }
    for (i = 0; i < rounds; i++) { ARRAY(a); { ARRAY(b); if (total) continue; } total = 0; }
    for (i = 0; i < rounds; i++) while (1) { ARRAY(a); break; }
    for (i = 0; i < rounds; i++) switch (i & 1) { case 0: { ARRAY(a); break; } default: { ARRAY(b); continue; } }
    for (i = 0; i < rounds; i++) { { ARRAY(a); { ARRAY(b); goto out; } } out:; }
    for (i = 0; i < rounds; i++) for (char a[size], once = 1; once; once = 0) total += touch(a, sizeof a);
    for (i = 0; i < rounds; i++) total += ({ char a[size]; touch(a, sizeof a); });
    INT(total);
    i = 0;
    {
    again:;
        ARRAY(a);
        if (++i < rounds) goto again;
    }
    {
        /* A jump that stays within the array's scope must keep it. */
        int kept[size / 1024];
        kept[0] = 0;
    within:
        { ARRAY(b); }
        if (++kept[0] < 5) goto within;
        INT(eight(0, 0, 0, 0, 0, 0, 1, 2) + kept[0]);
    }
    INT(total); INT(outer[0]); INT(recursive(10));
    return 0;
}
