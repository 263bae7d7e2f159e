//! The runtime's sources, which are embedded in the compiler.

use crate::ir::RuntimeLayer;
use crate::support::source::Source;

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
