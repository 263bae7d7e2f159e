struct point { int x; };
int f(struct point *p) { return p.x; } // error: no struct or union
