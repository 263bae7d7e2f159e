//! The runtime's sources, which are embedded in the compiler.

use crate::support::source::Source;

/// Which thin layer lies under the portable runtime.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RuntimeLayer {
    /// A static executable.
    #[default]
    Standalone,
    /// An executable linked with libc, where only libm is called, so output can stay buffered.
    Hosted,
    /// An executable linked with C code that may print too.
    HostedWithOutput,
    /// Code linked into someone else's program.
    Library,
    /// A WASI module with a `main`.
    WasiCommand,
    /// A WebAssembly module without one.
    WasiLibrary,
}

impl RuntimeLayer {
    /// Whether its `start` is where the process begins.
    pub fn is_freestanding(self) -> bool {
        matches!(self, RuntimeLayer::Standalone | RuntimeLayer::WasiCommand)
    }
}

macro_rules! files {
    ($($name:literal),*) => {
        vec![$(Source::new(concat!("<runtime>/", $name), include_bytes!(concat!("../../runtime/", $name)).as_slice())),*]
    };
}

/// The files that make the runtime of `layer`.
pub fn sources(layer: RuntimeLayer) -> Vec<Source> {
    match layer {
        RuntimeLayer::Standalone => files!("format.si", "linux.si", "buffered.si", "overflow.si", "standalone.si"),
        RuntimeLayer::Hosted => files!("format.si", "linux.si", "buffered.si", "overflow.si", "hosted.si"),
        RuntimeLayer::HostedWithOutput => {
            files!("format.si", "linux.si", "shared.si", "overflow.si", "hosted_with_output.si")
        }
        RuntimeLayer::Library => files!("format.si", "linux.si", "shared.si"),
        RuntimeLayer::WasiCommand => files!("format.si", "wasi.si", "wasi_command.si"),
        RuntimeLayer::WasiLibrary => files!("format.si", "wasi.si"),
    }
}
