//! A very fast compiler for Si.

mod backend;
mod build_script;
mod check;
mod compiler;
mod diagnostic;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod driver;
mod error;
mod file_loader;
mod ir;
mod object;
mod opt;
mod options;
mod pipeline;
mod runtime;
mod sir;
mod source;
mod syntax;
mod threads;
mod timing;
mod wasm;
mod x86;

pub use build_script::Build;
pub use compiler::{Compiler, Program};
pub use diagnostic::Diagnostic;
pub use error::Error;
pub use file_loader::FileLoader;
pub use opt::listing as passes;
pub use options::{Emit, OptLevel, Options};
pub use source::{Loader, Source};
pub use timing::{Event, Fallback, FunctionTiming, PassTiming, Timings};

/// Runs the manual's examples as tests.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Manual;
