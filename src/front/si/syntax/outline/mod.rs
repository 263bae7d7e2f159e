//! The outline of a file: its declarations, with every body and initialiser left as a span of text.

mod reader;
mod shortcuts;
#[cfg(test)]
mod tests;

use std::ops::Range;

use self::reader::Reader;
use self::shortcuts::Shortcuts;
use super::errors;
use super::token::Token;
use crate::support::crew::Crew;
use crate::support::source::{File, Problem, Sources, Span};

/// Threads take a file in parts of this size.
const PART_BYTES: u32 = 1 << 19;

/// A smaller file is read before another thread has paid for itself.
const MIN_DIVIDED_BYTES: usize = 2 << 20;

/// The outlines of more functions than this are dropped once declared, as they would add a tenth to the peak memory.
/// A second build of the same program reads them again.
const MOST_OUTLINES_KEPT: usize = 10_000;

/// The declarations of any number of files, in source order.
#[derive(Default)]
pub struct Outline {
    pub functions: Vec<FunctionItem>,
    parameters: Vec<ParameterItem>,
    pub values: Vec<ValueItem>,
    pub structs: Vec<StructItem>,
    /// The string literal of each `import`.
    pub imports: Vec<Span>,
    pub problems: Vec<Problem>,
    /// Whether a body is never closed. Parsing that body gives the error.
    pub has_unclosed_body: bool,
    has_dropped_functions: bool,
}

#[derive(Clone)]
pub struct FunctionItem {
    pub name: Token,
    pub is_public: bool,
    /// A run of [`Outline::parameters`]. Neighbours whose signatures have the same text share one.
    parameters: Range<u32>,
    /// How far its parameters lie after those of the run.
    shift: u32,
    pub result: Option<Token>,
    /// With its braces. Empty for an `extern`.
    pub body: Span,
}

#[derive(Debug, PartialEq)]
pub struct StructItem {
    pub name: Token,
    pub fields: Vec<ParameterItem>,
}

/// A parameter, or a field.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ParameterItem {
    pub name: Token,
    pub ty: TypeItem,
}

/// A constant or a global variable.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ValueItem {
    pub name: Token,
    pub is_constant: bool,
    pub ty: TypeItem,
    pub initialiser: Initialiser,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TypeItem {
    /// The one name of a type in it.
    pub name: Token,
    pub form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// `T`
    Named,
    /// `&T`
    Reference { is_const: bool },
    /// `[T]`
    Slice { is_const: bool },
    /// Any other type, with its text.
    Bracketed(Span),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Initialiser {
    Absent,
    Expression(Span),
    /// The text after the `[`, with the `]`.
    List(Span),
}

impl Outline {
    /// The outline of one file, read on this thread.
    pub fn of(file: File) -> Outline {
        let mut outline = Outline::default();
        Crew::unmetered(1, |crew| outline.add(file, crew));
        outline
    }

    pub fn clear(&mut self) {
        self.functions.clear();
        self.parameters.clear();
        self.values.clear();
        self.structs.clear();
        self.imports.clear();
        self.problems.clear();
        self.has_unclosed_body = false;
        self.has_dropped_functions = false;
    }

    /// Whether the declarations may be incomplete, so that only syntax errors are worth reporting.
    pub fn is_broken(&self) -> bool {
        self.has_unclosed_body || !self.problems.is_empty()
    }

    pub fn has_main(&self, sources: &Sources) -> bool {
        // The length spares most names a look at their text.
        let mut names =
            self.functions.iter().map(|item| item.name).filter(|name| usize::from(name.len) == "main".len());
        names.any(|name| name.is_word(sources.file_at(name.start), "main"))
    }

    /// The names of the functions that have no body.
    pub fn externs(&self, sources: &Sources) -> Vec<Span> {
        let externs = self.functions.iter().filter(|item| item.is_extern());
        externs.map(|item| item.name.span(sources.file_at(item.name.start))).collect()
    }

    pub fn bodies(&self) -> impl Iterator<Item = Span> {
        self.functions.iter().map(|item| item.body).filter(|body| body.len > 0)
    }

    pub fn drop_functions_if_many(&mut self) {
        self.has_dropped_functions = self.functions.len() > MOST_OUTLINES_KEPT;
        if self.has_dropped_functions {
            (self.functions, self.parameters) = (Vec::new(), Vec::new());
        }
    }

    pub fn has_dropped_functions(&self) -> bool {
        self.has_dropped_functions
    }

    /// Reads the functions of `files` again, if they have been dropped.
    pub fn restore_functions<'a>(&mut self, files: impl Iterator<Item = File<'a>>, crew: &mut Crew) {
        if self.has_dropped_functions {
            let mut again = Outline::default();
            files.for_each(|file| again.add(file, crew));
            (self.functions, self.parameters) = (again.functions, again.parameters);
        }
    }

    pub fn parameters_of(&self, function: &FunctionItem) -> impl Iterator<Item = ParameterItem> {
        let run = &self.parameters[function.parameters.start as usize..function.parameters.end as usize];
        run.iter().map(|parameter| parameter.shifted(function.shift))
    }

    /// Adds the declarations of `file`.
    pub fn add(&mut self, file: File, crew: &mut Crew) {
        if let Some(problem) = errors::not_text(file) {
            return self.problems.push(problem);
        }
        let is_divided = crew.threads > 1 && file.text.len() >= MIN_DIVIDED_BYTES;
        let shortcuts = if is_divided { Shortcuts::find(file, PART_BYTES, crew) } else { Shortcuts::default() };
        Reader::new(self, file, file.start(), shortcuts).read_all();
    }

    /// Adds the declarations of `later`, which has no problems.
    fn append(&mut self, later: Outline) {
        let earlier = self.parameters.len() as u32;
        self.functions.extend(later.functions.into_iter().map(|function| FunctionItem {
            parameters: function.parameters.start + earlier..function.parameters.end + earlier,
            ..function
        }));
        self.parameters.extend(later.parameters);
        self.values.extend(later.values);
        self.structs.extend(later.structs);
        self.imports.extend(later.imports);
    }
}

impl FunctionItem {
    pub fn is_extern(&self) -> bool {
        self.body.len == 0
    }

    /// Whether it is known to have the same parameters and result as `earlier`, in the same words.
    pub fn repeats_signature_of(&self, earlier: &FunctionItem) -> bool {
        self.parameters == earlier.parameters && !self.parameters.is_empty()
    }
}

impl ParameterItem {
    /// The same text, `distance` bytes later.
    #[inline]
    fn shifted(mut self, distance: u32) -> ParameterItem {
        self.name.start += distance;
        self.ty.name.start += distance;
        if let Form::Bracketed(text) = &mut self.ty.form {
            text.start += distance;
        }
        self
    }
}
