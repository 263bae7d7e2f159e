void *f(void) { return &&nowhere; } // error: `nowhere`
