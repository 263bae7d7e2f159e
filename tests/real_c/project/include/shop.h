struct item { const char *name; int count; double price; };

extern int items_seen;
double taxed(double price);
double total(const struct item *items, int count);
