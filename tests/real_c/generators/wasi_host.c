// Runs one of sic's own modules, with the little of WASI that it imports.
#include <unistd.h>

#include "module.h"

typedef struct Z_wasi_snapshot_preview1_instance_t Wasi;

static Z_module_instance_t instance;

static u8 *at(u32 address) { return Z_moduleZ_memory(&instance)->data + address; }

u32 Z_wasi_snapshot_preview1Z_fd_read(Wasi *wasi, u32 descriptor, u32 vectors, u32 count, u32 result) {
    u32 *vector = (u32 *)at(vectors);
    *(u32 *)at(result) = read(descriptor, at(vector[0]), vector[1]);
    return 0;
}

u32 Z_wasi_snapshot_preview1Z_fd_write(Wasi *wasi, u32 descriptor, u32 vectors, u32 count, u32 result) {
    u32 *vector = (u32 *)at(vectors);
    *(u32 *)at(result) = write(descriptor, at(vector[0]), vector[1]);
    return 0;
}

void Z_wasi_snapshot_preview1Z_proc_exit(Wasi *wasi, u32 status) { exit(status); }

int main(void) {
    wasm_rt_init();
    Z_module_init_module();
    Z_module_instantiate(&instance, NULL);
    Z_moduleZ__start(&instance);
    return 0;
}
