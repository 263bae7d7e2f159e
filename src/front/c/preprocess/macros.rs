//! Every definition that a macro has had. A body is compiled against those that came before it.

use std::ops::Range;

use crate::front::c::lex::{NONE, Names, Symbol, Token};
use crate::support::source::Span;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MacroKind {
    /// What `#undef` leaves.
    Undefined,
    Object,
    Function,
    Special(Special),
}

/// The macros that no text defines.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Special {
    File,
    FileName,
    BaseFile,
    Line,
    Counter,
    IncludeLevel,
    Date,
    Time,
    Pragma,
    /// It means something only in a condition, as `__has_include` does.
    Test,
}

#[derive(Clone, Copy)]
pub struct Macro {
    pub name: Symbol,
    pub kind: MacroKind,
    pub is_variadic: bool,
    /// Whether its body has parameters or pastes. If not, it is its own replacement.
    pub needs_substitution: bool,
    pub parameter_count: u32,
    /// A bit for each parameter that is used with no `#` or `##`. The last serves for all the rest.
    pub plain_parameters: u64,
    /// A run of [`Macros::tokens`].
    pub body: [u32; 2],
    /// From its name to the end of its line.
    pub text: Span,
}

impl Macro {
    pub fn new(name: Symbol, kind: MacroKind, text: Span) -> Macro {
        let (is_variadic, needs_substitution) = (false, false);
        Macro {
            name,
            kind,
            is_variadic,
            needs_substitution,
            parameter_count: 0,
            plain_parameters: 0,
            body: [0; 2],
            text,
        }
    }

    pub fn bit_of(parameter: u32) -> u64 {
        1 << parameter.min(u64::BITS - 1)
    }

    pub fn body(&self) -> Range<usize> {
        self.body[0] as usize..self.body[1] as usize
    }
}

/// Links the definitions of one name. `leap` makes a skew-binary list of them, which is searched in logarithmic time.
#[derive(Clone, Copy)]
struct Link {
    previous: u32,
    leap: u32,
    depth: u32,
}

#[derive(Default)]
pub struct Macros {
    pub all: Vec<Macro>,
    links: Vec<Link>,
    pub tokens: Vec<Token>,
}

impl Macros {
    pub fn clear(&mut self) {
        self.all.clear();
        self.links.clear();
        self.tokens.clear();
    }

    pub fn copy_from(&mut self, other: &Macros) {
        self.all.clone_from(&other.all);
        self.links.clone_from(&other.links);
        self.tokens.clone_from(&other.tokens);
    }

    pub fn add(&mut self, names: &mut Names, definition: Macro) {
        let previous = std::mem::replace(&mut names[definition.name].definition, self.all.len() as u32);
        let link =
            |at: u32| self.links.get(at as usize).copied().unwrap_or(Link { previous: NONE, leap: NONE, depth: 0 });
        let (near, far) = (link(previous), link(link(previous).leap));
        let leap = if near.depth - far.depth == far.depth - link(far.leap).depth { far.leap } else { previous };
        self.links.push(Link { previous, leap, depth: near.depth + 1 });
        self.all.push(definition);
    }

    /// Among the first `count`, the definition of the name whose newest is `newest`.
    #[inline]
    pub fn find(&self, newest: u32, count: u32) -> Option<&Macro> {
        let mut at = newest;
        while at >= count {
            let Link { previous, leap, .. } = *self.links.get(at as usize)?;
            at = if leap != NONE && leap >= count { leap } else { previous };
        }
        self.all.get(at as usize).filter(|found| found.kind != MacroKind::Undefined)
    }
}
