//! What engines accept.

use std::fmt::Display;

use crate::support::source::{Problem, Span};

/// The most that an engine takes of something.
#[derive(Clone, Copy)]
pub struct Limit {
    pub most: usize,
    what: &'static str,
}

pub const FUNCTION_BYTES: Limit = Limit { most: 7_654_321, what: "bytes of code in a function" };
pub const PARAMETERS: Limit = Limit { most: 1000, what: "parameters of an exported or imported function" };
pub const FUNCTIONS: Limit = Limit { most: 1_000_000, what: "functions" };
pub const IMPORTS: Limit = Limit { most: 100_000, what: "imports" };
pub const EXPORTS: Limit = Limit { most: 100_000, what: "exports" };
pub const NAME_BYTES: Limit = Limit { most: 100_000, what: "bytes in the name of an export or import" };
/// Toward `INTERFACE_SIZE`, `wasmparser` counts this for a function, and 1 for each of its parameters and results.
pub const PARTS_PER_FUNCTION: usize = 2;
pub const INTERFACE_SIZE: Limit = Limit { most: 999_990, what: "parts in the types of all exports and imports" };
pub const MODULE_BYTES: Limit = Limit { most: 1 << 30, what: "bytes in a module" };

/// Further values live in memory. V8 takes 50,000; wasmi takes 30,000, and needs room for operands too.
pub const LOCALS: usize = 20_000;
/// V8 keeps 25 to 70 bytes for each local at each label while it compiles a function. So a function with many labels
/// gets fewer locals, which holds that to some 50 MB.
const LOCALS_TIMES_LABELS: usize = 700_000;
const FEWEST_LOCALS: usize = 16;
/// A value that would lie deeper in the operand stack goes to a local.
pub const OPERAND_DEPTH: usize = 2000;
/// V8 takes 65,520.
pub const TABLE_ENTRIES: usize = 65_000;

pub fn locals_for(label_count: usize) -> usize {
    (LOCALS_TIMES_LABELS / label_count.max(1)).clamp(FEWEST_LOCALS, LOCALS)
}

impl Limit {
    /// An error at `span` if `count` is too many.
    #[inline]
    pub fn check(self, count: usize, span: Span) -> Result<(), Problem> {
        if count <= self.most { Ok(()) } else { Err(self.exceeded(count, span)) }
    }

    /// The error for a count that was given up once it passed the limit.
    pub fn passed(self, span: Span) -> Problem {
        self.exceeded("more", span)
    }

    #[cold]
    fn exceeded(self, count: impl Display, span: Span) -> Problem {
        let Limit { most, what } = self;
        Problem::new(span, format!("WebAssembly engines have a limit of {most} {what}, and this makes {count}"))
    }
}
