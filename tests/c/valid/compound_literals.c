#include "include/show.h"

struct point { int x, y; };
struct tree { int value; const struct tree *left, *right; };
int *file_scope = (int[]){1, 2, 3};
struct point by_value = (struct point){4, 5};
const struct tree *root = &(struct tree){1, &(struct tree){2}, &(struct tree){3, .right = &(struct tree){4}}};

static int total(const struct tree *t) { return t ? t->value + total(t->left) + total(t->right) : 0; }
static double last(const double *v, int n) { return v[n - 1]; }
static int per_call(int depth) {
    int *own = &(int){depth};
    if (depth) per_call(depth - 1);
    return *own;
}
#define SUM(...) sum((int[]){__VA_ARGS__}, sizeof (int[]){__VA_ARGS__} / sizeof(int))
static int sum(int *v, int n) { return n ? *v + sum(v + 1, n - 1) : 0; }

int main(void) {
    int n = 6;
    file_scope[1] += 10; INT(file_scope[1]); INT(by_value.y); INT(total(root));
    INT(total(&(struct tree){n, &(struct tree){n * 2}})); REAL(last((double[]){1, n, n / 4}, 3));
    INT(SUM(1, n, 3)); INT(per_call(3));
    INT((struct point){.y = n}.y); INT((int[]){7, 8, 9}[n - 5]); INT(++(int){n}); INT((char){n} = 300); INT(-(long){n});
    INT(sizeof (char[]){"abc"}); INT(sizeof (struct point){0}.x); TEXT((const char *[]){"a", "b"}[1]);
    char *writable = (char[]){"abc"};
    writable[0] = 'x'; TEXT(writable);
    int *a = &(int){1}, *b = &(int){1};
    *a = 2; INT(*b);
    for (int i = 0; i < 3; i++) {
        int *fresh = (int[3]){5};
        fresh[i] += 1;
        printf("%d %d %d\n", fresh[0], fresh[1], fresh[2]);
    }
    int *kept = n ? (int[]){n++} : (int[]){n--};
    SUM(0, 0); INT(*kept); INT(n);
    return 0;
}
