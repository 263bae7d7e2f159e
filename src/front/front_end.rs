//! What the pipeline asks of a language.

use std::any::Any;
use std::io::Write;

use crate::ir::{Function, FunctionId, Module};
use crate::support::crew::Crew;
use crate::support::source::{Loader, Problem, Source, Sources, Span};
use crate::support::timing::Meter;

/// A front end holds what it knows of one program's top level. It is asked to outline the program, then to declare
/// it, perhaps several times, and then to lower its functions, on any number of threads at once.
pub trait FrontEnd: Send + Sync {
    /// Whether a program with this root is in this language.
    fn accepts(&self, root: &Source) -> bool;

    /// Forgets the last program, and reads the top level of the sources from `first` on, adding any that they import.
    /// Errors wait for [`FrontEnd::declare`].
    fn outline(&mut self, sources: &mut Sources, first: usize, loader: &mut dyn Loader, crew: &mut Crew) -> Summary;

    /// Adds the program's declarations to `module`, and the text of each new function to `bodies`. That is empty for
    /// a function that is defined elsewhere.
    fn declare(
        &mut self,
        sources: &Sources,
        module: &mut Module,
        bodies: &mut Vec<Span>,
        scratch: &mut Scratch,
        crew: &mut Crew,
    ) -> Declared;

    /// Checks one function, and makes its IR, which lives in `scratch`.
    fn lower<'s>(&self, body: &Body, scratch: &'s mut Scratch, meter: &mut Meter) -> Result<&'s mut Function, Invalid>;

    /// Cuts a body into regions of about `size` operators and statements, if it is long. The cuts depend on nothing but
    /// its tokens.
    fn cut<'a>(&'a self, _: &Body<'a>, _size: u32, _: &mut Scratch, _: &mut Meter) -> Option<Box<dyn Regions + 'a>> {
        None
    }

    /// Only the errors in `body` that do not depend on declarations, for a program that may have lost some.
    fn syntax_problems(&self, body: &Body, scratch: &mut Scratch, meter: &mut Meter) -> Vec<Problem>;

    /// Whether `body` might lower to at most this many instructions. The layout of its text must not matter.
    fn may_be_small(&self, _body: &Body, _instructions: usize, _scratch: &mut Scratch) -> bool {
        true
    }

    /// How `main` is declared, for the error that it is missing.
    fn main_signature(&self) -> &'static str;

    /// Says that no more functions will be lowered before the next [`FrontEnd::declare`].
    fn release_names(&mut self) {}

    /// Prints a view of the first source for people, if the language has it.
    fn print(&self, view: View, sources: &Sources, sink: &mut dyn Write) -> Result<(), Unprinted>;
}

/// A body that has been cut.
pub trait Regions: Send + Sync {
    fn count(&self) -> usize;

    /// Whether a region may well leave a constant, or a length that it has checked, to the later ones.
    fn may_leave_facts(&self) -> bool;

    /// Shows `visit` the IR that [`Regions::lower`] will give, unless that will fail.
    fn preview(
        &self,
        number: usize,
        _: &mut Scratch,
        _: &mut Meter,
        visit: &mut dyn FnMut(&Function, &mut Meter),
    ) -> Option<()>;

    /// Checks one region and makes its IR, once, on any thread. If this fails, the function must
    /// be lowered whole, which finds any errors.
    fn lower<'s>(&self, number: usize, scratch: &'s mut Scratch, meter: &mut Meter) -> Option<&'s mut Function>;
}

/// What the pipeline must know of a program to choose its runtime, and so before it is declared.
#[derive(Default)]
pub struct Summary {
    pub has_main: bool,
    /// The names of the functions that it declares and does not define.
    pub externs: Vec<Span>,
    /// Whether it stands on the C library alone. It then needs no runtime, and lists no externs.
    pub is_plain_c: bool,
    /// Whether it could notice that a call of libm was left out.
    pub keeps_libm_calls: bool,
}

#[derive(Default)]
pub struct Declared {
    /// What is wrong outside the bodies of functions.
    pub problems: Vec<Problem>,
    /// Whether declarations may be missing, so that only syntax errors are worth reporting.
    pub is_incomplete: bool,
}

/// A function to lower, in a module that is fully declared.
#[derive(Clone, Copy)]
pub struct Body<'a> {
    pub sources: &'a Sources,
    pub module: &'a Module,
    pub id: FunctionId,
    pub text: Span,
    /// Whether instructions are to remember where they come from.
    pub with_positions: bool,
    /// Whether the front end may use a fast path beside its general one. Both give the same IR.
    pub may_use_fast_path: bool,
}

/// Why a function has no IR.
#[derive(Default)]
pub struct Invalid {
    pub problems: Vec<Problem>,
    /// Whether its text holds another function, which the outline therefore missed.
    pub hides_function: bool,
    /// Whether it is valid, and only uses a feature that sic lacks. That is no error unless its code is needed.
    pub is_unsupported: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum View {
    Tokens,
    Tree,
    Preprocessed,
}

pub enum Unprinted {
    /// The language has no such view, for this reason.
    Unsupported(&'static str),
    Invalid(Vec<Problem>),
    Io(std::io::Error),
}

/// One thread's memory for front ends. Each keeps a value of its own type here, which it clears and never frees.
#[derive(Default)]
pub struct Scratch(Vec<Box<dyn Any + Send>>);

impl Scratch {
    pub(super) fn get<T: Any + Default + Send>(&mut self) -> &mut T {
        let place = self.0.iter().position(|value| value.is::<T>()).unwrap_or_else(|| {
            self.0.push(Box::<T>::default());
            self.0.len() - 1
        });
        self.0[place].downcast_mut().expect("it was found by its type")
    }
}

/// The error for the file, or the import at `span`, that takes a program past its limit.
pub fn too_much_source(span: Span) -> Problem {
    Problem::new(span, "the program is too large: the limit is 2 GiB of source")
}
