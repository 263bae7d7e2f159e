struct hidden;
void *f(struct hidden *p) { return p + 1; } // error: hidden
