#include "include/show.h"

static long run(const unsigned char *code) {
    static const void *const table[] = {&&halt, &&push, &&add, &&multiply, [5] = &&repeat};
    long stack[8], *top = stack;
    int repeats = 0;
#define NEXT goto *table[*code++]
    NEXT;
push: *top++ = *code++; NEXT;
add: top--; top[-1] += *top; NEXT;
multiply: top--; top[-1] *= *top; NEXT;
repeat: code += ++repeats < 4 ? -*code : 1; NEXT;
halt: return top[-1];
}

static int by_offset(int n) {
    static const int offsets[] = {&&zero - &&zero, &&one - &&zero, &&two - &&zero};
    goto *(&&zero + offsets[n]);
zero: n += 10;
one: n += 100;
two: return n;
}

static int in_variables(int n) {
    void *automatic[] = {&&even, &&odd}, *back = 0;
    int steps = 0;
    while (n != 1) {
        back = &&resume;
        goto *automatic[n & 1];
    resume:
        steps++;
    }
    goto *(back == &&resume ? &&done : &&never_looped);
even: n /= 2; goto *back;
odd: n = 3 * n + 1; goto *back;
never_looped: return -1;
done: return steps;
}

int main(void) {
    INT(run((unsigned char[]){1, 2, 1, 3, 3, 1, 1, 2, 5, 7, 0}));
    INT(by_offset(0)); INT(by_offset(1)); INT(by_offset(2)); INT(in_variables(27)); INT(in_variables(1));
    return 0;
}
