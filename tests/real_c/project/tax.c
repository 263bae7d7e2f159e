#include <math.h>

#include "rates.h"
#include "shop.h"

double taxed(double price) { return round(price * (100 + TAX)) / 100; }
