#include <stdio.h>

#include "price.h"
#include "total.h"

int main(void) {
    const int32_t prices[] = {250, 700, 50};
    printf("%d\n", with_tax(total(prices, 3)));
    return 0;
}
