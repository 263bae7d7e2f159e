//! A very fast compiler for Si and C.

mod bindings;
mod build_script;
mod compiler;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod driver;
mod error;
mod front;
mod ir;
mod link;
#[cfg(all(target_arch = "x86_64", target_os = "linux", target_env = "gnu"))]
pub mod load;
mod opt;
mod options;
mod pipeline;
mod support;
mod target;

pub use build_script::Build;
pub use compiler::{Compiler, Program};
pub use error::Error;
pub use opt::listing as passes;
pub use options::{COptions, Emit, OptLevel, Options, Processor};
pub use support::diagnostic::Diagnostic;
pub use support::file_loader::FileLoader;
pub use support::source::{Loader, Source};
pub use support::timing::{Event, Fallback, FunctionTiming, PassTiming, Timings};

/// Runs the manual's examples as tests.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Manual;
