__asm__(".globl f\nf: ret"); // error: assembly
