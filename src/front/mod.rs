//! The front ends, which take source text to IR.

mod c;
mod decimal;
mod front_end;
mod hex_float;
mod ir_text;
mod name_table;
mod si;
#[cfg(target_arch = "x86_64")]
mod window;

use crate::options::Options;

pub use front_end::{Body, Declared, FrontEnd, Invalid, Regions, Scratch, Summary, Unprinted, View, too_much_source};

/// One front end for each language. A program belongs to the first that accepts it, and the last accepts any.
pub fn all(options: &Options) -> Vec<Box<dyn FrontEnd>> {
    vec![Box::new(ir_text::IrText::default()), Box::new(c::C::new(options.c.clone())), Box::new(si::Si::default())]
}

/// The front end for the runtime, which is Si with a name space and intrinsics of its own.
pub fn for_runtime() -> Box<dyn FrontEnd> {
    Box::new(si::Si::for_runtime())
}
