//! The runtime's sources, which are embedded in the compiler.

use crate::ir::RuntimeLayer;
use crate::source::Source;

/// The files that make the runtime of `layer`.
pub fn sources(_layer: RuntimeLayer) -> Vec<Source> {
    unimplemented!()
}
