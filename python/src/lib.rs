//! `si_compiler._native`: compiles and calls. `si_compiler/_native.pyi` describes it.

mod address;
mod argument;
mod buffer;
mod errors;
mod function;
mod ndarray;
mod program;
mod signature;
mod sources;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::function::Function;
    #[pymodule_export]
    use crate::program::Program;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
