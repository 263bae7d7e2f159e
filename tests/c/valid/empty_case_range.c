#include <stdio.h>

static int pick(int n) {
    switch (n) { case 5 ... 1: return 1; }
    return 2;
}

int main(void) {
    printf("%d\n", pick(3));
    return 0;
}
