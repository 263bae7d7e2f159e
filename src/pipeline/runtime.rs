//! The runtime's layers, whose sources are embedded in the compiler, and which of them a program needs.

use super::libm;
use crate::ir::Convention;
use crate::support::source::Source;

/// Which thin layer lies under the portable runtime.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuntimeLayer {
    /// No runtime at all, for a program that stands on the C library.
    Absent { may_be_shared: bool },
    /// A static executable.
    Standalone,
    /// An executable linked with libc, where only libm is called, so output can stay buffered.
    Hosted,
    /// An executable linked with C code that may print too.
    HostedWithOutput,
    /// Code linked into someone else's program.
    Library,
    /// Code in the compiler's own process.
    Loaded,
    /// A WASI module with a `main`.
    WasiCommand,
    /// A WebAssembly module without one.
    WasiLibrary,
}

macro_rules! files {
    ($($name:literal),*) => {
        vec![$(Source::new(concat!("<runtime>/", $name), &include_bytes!(concat!("../../runtime/", $name))[..])),*]
    };
}

impl RuntimeLayer {
    /// The layer of an executable that is linked with libc, and calls no C function but those named.
    pub fn hosted<'a>(mut externs: impl Iterator<Item = &'a [u8]>) -> RuntimeLayer {
        if externs.all(libm::has) { RuntimeLayer::Hosted } else { RuntimeLayer::HostedWithOutput }
    }

    /// Whether its `start` is where the process begins.
    pub fn is_freestanding(self) -> bool {
        matches!(self, RuntimeLayer::Standalone | RuntimeLayer::WasiCommand)
    }

    pub fn convention(self) -> Convention {
        let is_wasm = matches!(self, RuntimeLayer::WasiCommand | RuntimeLayer::WasiLibrary);
        if is_wasm { Convention::Wasm } else { Convention::SystemV }
    }

    pub fn sources(self) -> Vec<Source> {
        macro_rules! native {
            ($($name:literal),*) => { files!("format.si", "linux.si", "allocate.si", $($name),*) };
        }
        match self {
            RuntimeLayer::Absent { .. } => Vec::new(),
            RuntimeLayer::Standalone => native!("arena.si", "buffered.si", "overflow.si", "standalone.si"),
            RuntimeLayer::Hosted => native!("heap.si", "buffered.si", "overflow.si", "hosted_faults.si", "hosted.si"),
            RuntimeLayer::HostedWithOutput => {
                native!("heap.si", "shared.si", "overflow.si", "hosted_faults.si", "hosted_with_output.si")
            }
            RuntimeLayer::Library => native!("heap.si", "shared.si"),
            RuntimeLayer::Loaded => files!("format.si", "loaded.si"),
            RuntimeLayer::WasiCommand => files!("format.si", "wasi.si", "wasi_arrays.si", "wasi_command.si"),
            RuntimeLayer::WasiLibrary => files!("format.si", "wasi.si", "wasi_arrays.si", "wasi_library.si"),
        }
    }
}
