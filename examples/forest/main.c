// sic -O2 --emit=obj,header forest.si
// cc main.c forest.o -o forest && ./forest

#include <stdio.h>

#include "forest.h"

int main(void) {
    enum { COUNT = 5 };
    const double rows[COUNT][3] = {{1, -1, 5}, {1, 1, 20}, {1, 1, 5}, {0, -1, 0}, {2, 3, 4}};
    double scores[COUNT];

    predict(rows, COUNT, scores, COUNT);
    printf("scores:");
    for (int r = 0; r < COUNT; r++) printf(" %g", scores[r]);

    Summary summary = summarise(rows, COUNT);
    printf("\nlowest %g, median %g, highest %g\n", summary.lowest, summary.median, summary.highest);
    return 0;
}
