#include "include/show.h"

/* A function's end cannot be found by counting the braces in its text. */
#define BEGIN {
#define END }
#define FUNCTION(name) static int name(int n) {
#define RETURN(value) return value; }
#define NEXT_FUNCTION(name) } static int name(int n) {
#define DROP(x)
#define QUOTE(x) #x
#define FOR(i, n) for (int i = 0; i < (n); i++) {
#define CALL_ADD add(1,
#define ADD(a, b) ((a) + (b))
#define OPEN_ADD ADD(10,

static int add(int a, int b) BEGIN return a + b; }
FUNCTION(doubled) RETURN(2 * n)
static int sum(int n) { int total = 0; FOR(i, n) FOR(j, i) total += j; END } return total; END
static int first(int n) { return n + 1; NEXT_FUNCTION(second) return first(n) + 1; }
static int dropped(void) { DROP(}) DROP(}}) return sizeof QUOTE({{{); }
static int quoted(void) { /* } */ return '}' + "}\"{{"[2] + '\''; // }
}
static int skipped(int n) {
#if 0
    } } {
#elif 1
    if (n) {
#else
    while (n) { {
#endif
        return 1;
    }
    return 2;
}
#include "include/open_brace.h"
return 3 * n;
#include "include/close_brace.h"
int table[] = BEGIN 1, 2, 3 END;

int main(void) BEGIN
    INT(doubled(4));
    INT(sum(6));
    INT(second(1));
    INT(dropped());
    INT(quoted());
    INT(skipped(0) * 10 + skipped(1));
    INT(split_function(2) + split_function(0));
    INTS(table);
    int a = CALL_ADD 2);
    int b = OPEN_ADD 5);
    INT(a * 100 + b);
    return 0;
END
