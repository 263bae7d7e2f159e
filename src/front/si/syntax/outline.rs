//! The outline of a file: its declarations, with every body and initialiser left as a span of text.

use std::ops::Range;

use super::hints::{self, ErrorSite};
use super::token::{Kind, Token};
use super::{errors, lexer, scalar};
use crate::support::crew::Crew;
use crate::support::source::{File, MAX_PROBLEMS, Problem, Sources, Span};
use crate::support::timing::Meter;

/// How much is lexed at a time: one window of the SIMD lexer, which holds most signatures.
const LOOKAHEAD_BYTES: u32 = 48;

/// The outlines of more functions than this are dropped once declared, as they would add a tenth to the peak memory.
/// A second build of the same program reads them again.
const MOST_OUTLINES_KEPT: usize = 10_000;

/// The declarations of any number of files, in source order.
#[derive(Default)]
pub struct Outline {
    pub functions: Vec<FunctionItem>,
    pub parameters: Vec<ParameterItem>,
    pub values: Vec<ValueItem>,
    /// The string literal of each `import`.
    pub imports: Vec<Span>,
    pub problems: Vec<Problem>,
    /// Whether a body is never closed. Parsing that body gives the error.
    pub has_unclosed_body: bool,
    has_dropped_functions: bool,
    /// The buffer that signatures are lexed into.
    lookahead: Vec<Token>,
}

pub struct FunctionItem {
    pub name: Token,
    pub is_public: bool,
    /// A run of [`Outline::parameters`].
    pub parameters: Range<u32>,
    pub result: Option<Token>,
    /// With its braces. Empty for an `extern`.
    pub body: Span,
}

#[derive(Clone, Copy)]
pub struct ParameterItem {
    pub name: Token,
    pub ty: TypeItem,
}

/// A constant or a global variable.
#[derive(Clone, Copy)]
pub struct ValueItem {
    pub name: Token,
    pub is_constant: bool,
    pub ty: TypeItem,
    pub initialiser: Initialiser,
}

#[derive(Clone, Copy)]
pub struct TypeItem {
    /// The name of the scalar type, or of the elements' type.
    pub name: Token,
    pub shape: Shape,
}

/// Whether a type is written `T`, `[T]` or `[T; length]`.
#[derive(Clone, Copy)]
pub enum Shape {
    Scalar,
    Slice { is_const: bool },
    Array { is_const: bool, length: Span },
}

#[derive(Clone, Copy)]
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
        outline.add(file, &mut Crew { threads: 1, meter: &mut Meter::default() });
        outline
    }

    pub fn clear(&mut self) {
        self.functions.clear();
        self.parameters.clear();
        self.values.clear();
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
        let externs = self.functions.iter().filter(|item| item.body.len == 0);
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

    pub fn parameters_of(&self, function: &FunctionItem) -> &[ParameterItem] {
        &self.parameters[function.parameters.start as usize..function.parameters.end as usize]
    }

    /// Adds the declarations of `file`.
    pub fn add(&mut self, file: File, _: &mut Crew) {
        if let Some(problem) = errors::not_text(file) {
            return self.problems.push(problem);
        }
        let (token, end) = scalar::next(file, file.start());
        self.lookahead.clear();
        let mut reader = Reader { outline: self, file, token, end, previous_end: file.start(), next: 0 };
        while reader.token.kind != Kind::End && reader.outline.problems.len() <= MAX_PROBLEMS {
            let start = reader.token.start;
            if let Err(mut problem) = reader.declaration() {
                let site = ErrorSite { start, accepted: reader.previous_end.max(start) };
                problem.help = problem.help.or_else(|| hints::in_declaration(file, site));
                reader.outline.problems.push(*problem);
                reader.recover(start);
            }
        }
    }
}

/// What comes before a function's `fn`: nothing, `pub` or `extern`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Linkage {
    Private,
    Public,
    Extern,
}

type Read<T = ()> = Result<T, Box<Problem>>;

/// The parser of top-level declarations.
struct Reader<'a> {
    outline: &'a mut Outline,
    file: File<'a>,
    token: Token,
    /// Where `token` ends.
    end: u32,
    /// Where the token before it ends.
    previous_end: u32,
    /// The index in the outline's `lookahead` of the token after it.
    next: usize,
}

impl Reader<'_> {
    fn declaration(&mut self) -> Read {
        let word = if self.token.kind == Kind::Name { self.token.text(self.file) } else { b"" };
        match (self.token.kind, word) {
            (Kind::Fn, _) => self.function(Linkage::Private),
            (Kind::Let, _) => self.value(false),
            (_, b"const") => self.value(true),
            (_, b"pub" | b"extern") => {
                self.take();
                self.function(if word == b"pub" { Linkage::Public } else { Linkage::Extern })
            }
            (_, b"import") => {
                self.take();
                let path = self.expect(Kind::String, "a path in quotes")?;
                self.outline.imports.push(path.span(self.file));
                self.expect(Kind::Semicolon, "`;`").map(drop)
            }
            _ => self.fail("a declaration, such as `fn`"),
        }
    }

    /// Skips to the next function. Any `let` on the way is more likely a statement than a global.
    fn recover(&mut self, start: u32) {
        if self.token.start == start {
            self.take();
        }
        self.skip_to_function();
    }

    fn skip_to_function(&mut self) {
        while !matches!(self.token.kind, Kind::Fn | Kind::End) {
            let is_prefix = self.token.is_word(self.file, "pub") || self.token.is_word(self.file, "extern");
            if is_prefix && scalar::next(self.file, self.end).0.kind == Kind::Fn {
                return;
            }
            self.take();
        }
    }

    fn function(&mut self, linkage: Linkage) -> Read {
        self.expect(Kind::Fn, "`fn`")?;
        let name = self.expect(Kind::Name, "a name")?;
        self.expect(Kind::LeftParen, "`(`")?;
        let first_parameter = self.outline.parameters.len() as u32;
        while self.token.kind != Kind::RightParen {
            let name = self.expect(Kind::Name, "a parameter's name")?;
            self.expect(Kind::Colon, "`:` and a type")?;
            let ty = self.ty()?;
            self.outline.parameters.push(ParameterItem { name, ty });
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        self.expect(Kind::RightParen, "`,` or `)`")?;
        let result = if self.eat(Kind::Colon) { Some(self.result_type()?) } else { None };
        let body = match linkage {
            Linkage::Private | Linkage::Public => self.body()?,
            Linkage::Extern => self.expect(Kind::Semicolon, "`;`").map(|_| Span::default())?,
        };
        let is_public = linkage == Linkage::Public;
        let parameters = first_parameter..self.outline.parameters.len() as u32;
        self.outline.functions.push(FunctionItem { name, is_public, parameters, result, body });
        Ok(())
    }

    fn result_type(&mut self) -> Read<Token> {
        if self.token.kind == Kind::LeftBracket {
            let problem = Problem::new(self.token.span(self.file), "a function cannot return an array or a slice");
            return Err(problem.with_help("take a writable slice as a parameter, and fill it").into());
        }
        self.type_name()
    }

    fn body(&mut self) -> Read<Span> {
        let start = self.token.start;
        if self.token.kind != Kind::LeftBrace {
            return self.fail("`{`");
        }
        // Each unclosed body would be scanned to the end of the file, so after one, bodies end at the next `fn`.
        if !self.outline.has_unclosed_body
            && let Some(end) = lexer::skip_nested(self.file, start, *b"{}")
        {
            self.resume_at(end);
            return Ok(Span::new(start, end));
        }
        self.outline.has_unclosed_body = true;
        self.skip_to_function();
        Ok(Span::new(start, self.token.start))
    }

    fn value(&mut self, is_constant: bool) -> Read {
        self.take();
        let name = self.expect(Kind::Name, "a name")?;
        self.expect(Kind::Colon, "`:` and a type")?;
        let ty = self.ty()?;
        let initialiser = if !self.eat(Kind::Equal) {
            Initialiser::Absent
        } else if self.token.kind == Kind::LeftBracket {
            Initialiser::List(self.list()?)
        } else {
            Initialiser::Expression(self.constant(Kind::Semicolon))
        };
        self.outline.values.push(ValueItem { name, is_constant, ty, initialiser });
        self.expect(Kind::Semicolon, "`;`").map(drop)
    }

    fn list(&mut self) -> Read<Span> {
        let bracket = self.token.span(self.file);
        let Some(end) = lexer::skip_nested(self.file, bracket.start, *b"[]") else {
            self.resume_at(self.file.end());
            return Err(Problem::new(bracket, "this `[` is never closed").into());
        };
        self.resume_at(end);
        Ok(Span::new(bracket.end(), end))
    }

    /// Skips a constant expression, up to `closer` or whatever cannot be in one.
    fn constant(&mut self, closer: Kind) -> Span {
        use Kind::{End, Fn, LeftBrace, Let, RightBrace, Semicolon};
        let start = self.token.start;
        let mut depth = 0u32;
        while !matches!(self.token.kind, End | Fn | Let | LeftBrace | RightBrace | Semicolon)
            && (self.token.kind != closer || depth > 0)
        {
            match self.take().kind {
                Kind::LeftBracket => depth += 1,
                Kind::RightBracket => depth = depth.saturating_sub(1),
                _ => {}
            }
        }
        Span::new(start, self.token.start)
    }

    #[inline]
    fn ty(&mut self) -> Read<TypeItem> {
        if !self.eat(Kind::LeftBracket) {
            return Ok(TypeItem { name: self.type_name()?, shape: Shape::Scalar });
        }
        let is_const = self.token.is_word(self.file, "const") && self.eat(Kind::Name);
        let name = self.type_name()?;
        let shape = if self.eat(Kind::Semicolon) {
            Shape::Array { is_const, length: self.constant(Kind::RightBracket) }
        } else {
            Shape::Slice { is_const }
        };
        self.expect(Kind::RightBracket, "`]`")?;
        Ok(TypeItem { name, shape })
    }

    #[inline]
    fn type_name(&mut self) -> Read<Token> {
        if self.token.kind.is_type_name() { Ok(self.take()) } else { self.fail("a type") }
    }

    /// Discards the lookahead, and goes on from the first token at or after `position`.
    fn resume_at(&mut self, position: u32) {
        self.end = position;
        self.next = self.outline.lookahead.len();
        self.take();
    }

    #[inline]
    fn take(&mut self) -> Token {
        let token = self.token;
        self.previous_end = self.end;
        let mut position = self.end;
        while self.next == self.outline.lookahead.len() && position < self.file.end() {
            self.outline.lookahead.clear();
            self.next = 0;
            position = lexer::lex(
                self.file,
                position,
                self.file.end().min(position + LOOKAHEAD_BYTES),
                &mut self.outline.lookahead,
            );
        }
        match self.outline.lookahead.get(self.next) {
            Some(&next) => (self.token, self.end, self.next) = (next, next.span(self.file).end(), self.next + 1),
            None => (self.token, self.end) = scalar::next(self.file, self.end),
        }
        token
    }

    #[inline]
    fn eat(&mut self, kind: Kind) -> bool {
        (self.token.kind == kind).then(|| self.take()).is_some()
    }

    #[inline]
    fn expect(&mut self, kind: Kind, wanted: &str) -> Read<Token> {
        if self.token.kind == kind { Ok(self.take()) } else { self.fail(wanted) }
    }

    #[cold]
    fn fail<T>(&self, wanted: &str) -> Read<T> {
        Err(errors::expected(self.file, wanted, self.token, self.previous_end).into())
    }
}
