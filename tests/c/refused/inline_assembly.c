void f(void) { __asm__ volatile("pause"); } // error: assembly
