struct hidden;
int f(struct hidden *p) { return p->x; } // error: hidden
