#include <stdlib.h>
#include "include/show.h"

struct list { int count; short items[]; };
struct text { long id; char kind; char letters[]; };
struct points { char count; struct { int x, y; } at[]; };
struct old_style { int count; int items[0]; };

struct list primes = {4, {2, 3, 5, 7}};
int after_primes = -1;
struct list sparse = {.items[5] = 9}, none = {0};
const struct text greeting = {1, 'g', "longer than the padding"};
struct points line = {2, {1, 2, {3, 4}}};

int main(void) {
    INT(sizeof primes); INT(sizeof greeting); INT(primes.items[3]); INT(after_primes);
    INT(sparse.items[4]); INT(sparse.items[5]); INT(none.count); TEXT(greeting.letters); INT(line.at[1].y);
    static struct list local = {2, {8, 9}};
    INT(local.items[1]);
    struct list *heap = malloc(sizeof *heap + 10 * sizeof *heap->items);
    for (int i = 0; i < 10; i++) heap->items[i] = i * i;
    /* Assignment copies only the fixed part. */
    struct list header = {4};
    *heap = header;
    INT(heap->count); INT(heap->items[1]); INT(heap->items[9]);
    free(heap);
    struct old_style *old = calloc(1, sizeof *old + 3 * sizeof(int));
    old->items[2] = 6; INT(old->items[2] + old->items[1]); INT(sizeof old->items);
    free(old);
    return 0;
}
