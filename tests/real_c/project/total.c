#include "shop.h"

int items_seen;

double total(const struct item *items, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++, items_seen++) sum += items[i].count * taxed(items[i].price);
    return sum;
}
