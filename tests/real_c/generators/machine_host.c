// Calls machine.wat with awkward numbers, and prints each result or trap.
#include <stdio.h>

#include "module.h"
#include "wasm-rt-impl.h"

static Z_module_instance_t instance;

static void attempt(u32 which, u64 a, u64 b) {
    wasm_rt_trap_t trap = wasm_rt_impl_try();
    if (trap) printf("%u: %s\n", which, wasm_rt_strerror(trap));
    else printf("%u: %lx\n", which, Z_moduleZ_apply(&instance, which, a, b));
}

int main(void) {
    static const u64 values[] = {0, 1, 9, -1, 65533, 300000, 1ULL << 63, 0x123456789abcdef};
    wasm_rt_init();
    Z_module_init_module();
    Z_module_instantiate(&instance);
    for (u32 which = 0; which < 11; which++)
        // Case 2 overflows the stack, which is slow.
        for (int i = 0; i < (which == 2 ? 2 : 64); i++) attempt(which, values[i / 8], values[i % 8]);
    Z_module_free(&instance);
    wasm_rt_free();
    return 0;
}
