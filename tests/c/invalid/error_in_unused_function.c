static int unused(void) { return missing; } // error: `missing`
