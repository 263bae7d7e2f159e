#include "include/show.h"

int tentative;
int tentative;
int tentative = 4;
extern int tentative;
static int internal;
extern int internal;
static int internal = 5;
int never_initialised, never_initialised;
extern int never_used;
extern int initialised_extern = 6;
static int hidden(void);
int hidden(void) { return 7; }
extern struct incomplete completed_later;
struct incomplete *early_address = &completed_later;
struct incomplete { int value; } completed_later = {8};
static char large[1 << 24];

static int first(void) { static int count = 10; return count++; }
static int second(void) {
    static int count;
    { static int count = 100; count++; if (count == 102) return count; }
    return ++count;
}
static int *outlives(void) { static int kept[2] = {1, 2}; return kept; }
/* Names that the compiler's own run time or libc might use. */
static int write = 1, malloc = 2;
static int exit(int n) { return n + write + malloc; }
static int strlen(int n) { return -n; }

int main(void) {
    INT(tentative + internal + never_initialised + initialised_extern + hidden() + early_address->value);
    int tentative = 50;
    { extern int tentative; tentative++; INT(tentative); }
    INT(tentative);
    { extern int defined_below[]; int function_below(int); INT(function_below(defined_below[1])); }
    { extern int internal; INT(internal); }
    first(); INT(first()); INT(second()); INT(second()); INT(second());
    outlives()[1] += 5; INT(outlives()[1]);
    large[sizeof large - 1] = 1; INT(large[12345] + large[sizeof large - 1]);
    register int fast = 1; auto int plain = 2;
    INT(exit(fast + plain)); INT(strlen(2)); INT(sizeof never_used);
    return 0;
}

int defined_below[] = {1, 2};
int function_below(int n) { return n * 3; }
