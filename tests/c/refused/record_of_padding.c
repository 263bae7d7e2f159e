struct padding { int : 5; };
struct outer { struct padding inner; };
void take(struct outer);
void give(struct outer *p) { take(*p); } // error: only padding
