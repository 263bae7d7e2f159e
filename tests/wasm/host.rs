//! A host that calls into a library.

use wasmi::{Engine, Error, Instance, Linker, Module, Store, WasmParams, WasmResults};

pub struct Host {
    pub store: Store<Vec<u8>>,
    pub instance: Instance,
}

/// Each import, as `module.name`.
pub fn imports(module: &[u8]) -> Vec<String> {
    let module = Module::new(&Engine::default(), module).unwrap();
    module.imports().map(|import| format!("{}.{}", import.module(), import.name())).collect()
}

/// Sorted.
pub fn exports(module: &[u8]) -> Vec<String> {
    let module = Module::new(&Engine::default(), module).unwrap();
    let mut names: Vec<String> = module.exports().map(|export| export.name().into()).collect();
    names.sort();
    names
}

impl Host {
    pub fn new(module: &[u8]) -> Host {
        Host::with_imports(module, |_| {})
    }

    pub fn with_imports(module: &[u8], define: impl FnOnce(&mut Linker<Vec<u8>>)) -> Host {
        let mut store = Store::new(&Engine::default(), Vec::new());
        let (module, mut linker) = (Module::new(store.engine(), module).unwrap(), Linker::new(store.engine()));
        define(&mut linker);
        Host { instance: linker.instantiate_and_start(&mut store, &module).unwrap(), store }
    }

    pub fn call<P: WasmParams, R: WasmResults>(&mut self, name: &str, arguments: P) -> Result<R, Error> {
        self.instance.get_typed_func(&self.store, name)?.call(&mut self.store, arguments)
    }

    pub fn global(&self, name: &str) -> i32 {
        self.instance.get_global(&self.store, name).unwrap().get(&self.store).i32().unwrap()
    }

    pub fn memory(&mut self) -> &mut [u8] {
        self.instance.get_memory(&self.store, "memory").unwrap().data_mut(&mut self.store)
    }

    /// The `len` bytes at `__heap_base`. The memory grows only if it is short of them.
    pub fn heap(&mut self, len: usize) -> &mut [u8] {
        let address = self.global("__heap_base") as usize;
        let pages = (address + len).saturating_sub(self.memory().len()).div_ceil(1 << 16);
        self.instance.get_memory(&self.store, "memory").unwrap().grow(&mut self.store, pages as u64).unwrap();
        &mut self.memory()[address..][..len]
    }

    /// Copies `bytes` to `__heap_base`, growing the memory, and returns that address.
    pub fn put_on_heap(&mut self, bytes: &[u8]) -> i32 {
        self.heap(bytes.len()).copy_from_slice(bytes);
        self.global("__heap_base")
    }
}
