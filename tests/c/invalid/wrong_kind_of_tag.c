struct point { int x; };
union point *p; // error: point
