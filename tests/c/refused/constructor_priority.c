__attribute__((constructor(200))) static void early(void) {} // error: priority
