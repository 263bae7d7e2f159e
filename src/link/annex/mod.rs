//! Sections that describe the code, made once for executables, objects and NASM text alike.

mod lines;
mod section;
mod unwind;

use super::layout::Layout;
use crate::ir::RuntimeFunction;
use crate::options::Options;
use crate::support::output::WriteError;
use crate::support::source::{Problem, Span};
pub use section::{Annex, Fixup, Purpose, Target};

/// The sections that the program needs besides its code and data. Those that are loaded come first.
pub fn annexes(layout: &Layout, options: &Options) -> Result<Vec<Annex>, WriteError> {
    let too_large = |error| {
        let message = format!("the program is too large for debug information: {error}");
        WriteError::Limit(Problem::new(Span::default(), message))
    };
    let mut annexes = Vec::new();
    let is_standalone = layout.module.is_freestanding;
    if !is_standalone {
        annexes.extend(hook(layout, RuntimeFunction::Start, ".init_array", Purpose::Constructors));
        annexes.extend(hook(layout, RuntimeFunction::Finish, ".fini_array", Purpose::Destructors));
    }
    if (!is_standalone || options.debug_info) && !layout.bodies.is_empty() {
        annexes.push(unwind::frames(layout).map_err(too_large)?);
    }
    if options.debug_info {
        annexes.extend(lines::sections(layout, options).map_err(too_large)?);
    }
    Ok(annexes)
}

/// The section that has libc call `function`, if the layer has that function.
fn hook(layout: &Layout, function: RuntimeFunction, name: &'static str, purpose: Purpose) -> Option<Annex> {
    let addend = layout.positions[layout.module.runtime(function)?];
    let fixups = vec![Fixup { offset: 0, target: Target::Code, addend }];
    Some(Annex { name, purpose, bytes: vec![0; 8], fixups })
}
