#include <pthread.h>
#include <stdio.h>

#include "shop.h"

static void *add_up(void *sum) {
    static const struct item items[] = {{"tea", 2, 2.5}, {"cake", 1, 5}};
    *(double *)sum = total(items, 2);
    return NULL;
}

int main(void) {
    double sum;
    pthread_t thread;
    if (pthread_create(&thread, NULL, add_up, &sum) || pthread_join(thread, NULL)) return 1;
    printf("%s: %d items, %.2f\n", SHOP, items_seen, sum);
    return 0;
}
