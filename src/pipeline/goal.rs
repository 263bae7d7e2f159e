//! What a build is for, and which build each output needs.

use super::runtime::RuntimeLayer;
use super::unit::Unit;
use crate::options::{Emit, Options};

/// Outputs with equal goals and back ends share one build.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Goal {
    pub layer: RuntimeLayer,
    pub needs_main: bool,
    /// Without this the program is only checked.
    pub needs_code: bool,
    /// Whether to write unwind tables.
    pub unwind: bool,
    /// Whether the output is assembly or wat.
    pub text: bool,
}

impl Goal {
    pub const CHECK: Goal =
        Goal { layer: RuntimeLayer::Library, needs_main: false, needs_code: false, unwind: false, text: false };

    pub const LOAD: Goal = Goal { layer: RuntimeLayer::Loaded, needs_code: true, ..Goal::CHECK };

    /// With `has_foreign_code`, the linker will be given more than this program.
    pub fn of(emit: Emit, unit: &Unit, options: &Options, has_foreign_code: bool) -> Goal {
        let (summary, is_linked) =
            (&unit.summary, matches!(emit, Emit::ExecutableObject | Emit::ExecutableObjectAssembly));
        let layer = match emit {
            Emit::Wasm | Emit::Wat if summary.has_main => RuntimeLayer::WasiCommand,
            Emit::Wasm | Emit::Wat => RuntimeLayer::WasiLibrary,
            _ if summary.is_plain_c => RuntimeLayer::Absent { may_be_shared: !is_linked },
            Emit::Executable => RuntimeLayer::Standalone,
            Emit::Assembly if summary.has_main && summary.externs.is_empty() => RuntimeLayer::Standalone,
            _ if is_linked && has_foreign_code => RuntimeLayer::HostedWithOutput,
            _ if is_linked => RuntimeLayer::hosted(summary.externs.iter().map(|&name| unit.sources.slice(name))),
            _ => RuntimeLayer::Library,
        };
        Goal {
            layer,
            // The `main` of a linked executable may be among the linker's other inputs.
            needs_main: emit == Emit::Executable || (is_linked && !has_foreign_code),
            needs_code: true,
            unwind: layer != RuntimeLayer::Standalone || options.debug_info,
            text: matches!(emit, Emit::Assembly | Emit::ExecutableObjectAssembly | Emit::ObjectAssembly | Emit::Wat),
        }
    }
}
