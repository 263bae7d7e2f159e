static void start(void) {}
__attribute__((section(".init_array"), used)) static void (*entry)(void) = start; // error: `section`
