//! The parser of top-level declarations.

use std::ops::Range;

use super::shortcuts::Shortcuts;
use super::{Form, FunctionItem, Initialiser, Outline, ParameterItem, StructItem, TypeItem, ValueItem};
use crate::front::si::syntax::hints::{self, ErrorSite};
use crate::front::si::syntax::token::{Kind, Token};
use crate::front::si::syntax::{errors, lexer, scalar};
use crate::support::source::{File, MAX_PROBLEMS, Problem, Span};

/// What comes before a function's `fn`: nothing, `pub` or `extern`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Linkage {
    Private,
    Public,
    Extern,
}

type Read<T = ()> = Result<T, Box<Problem>>;

/// A function's parameters and result.
#[derive(Clone)]
struct Signature {
    /// From the `(` on, without the `{` or `;` that follows.
    text: Span,
    /// The length with that `{` or `;`.
    closed_len: u32,
    parameters: Range<u32>,
    result: Option<Token>,
}

pub struct Reader<'a> {
    outline: &'a mut Outline,
    file: File<'a>,
    token: Token,
    /// Where `token` ends.
    end: u32,
    /// Where the token before it ends.
    previous_end: u32,
    shortcuts: Shortcuts,
    /// The last that was parsed. In generated code, the next one often has the same text.
    signature: Option<Signature>,
    /// Whether it began at a guess, and will stop at the first error.
    is_guessing: bool,
}

impl<'a> Reader<'a> {
    pub fn new(outline: &'a mut Outline, file: File<'a>, start: u32, shortcuts: Shortcuts) -> Self {
        let (token, end) = scalar::next(file, start);
        Reader { outline, file, token, end, previous_end: start, shortcuts, signature: None, is_guessing: false }
    }

    pub fn read_all(mut self) {
        while self.token.kind != Kind::End && self.outline.problems.len() <= MAX_PROBLEMS {
            let start = self.token.start;
            if !self.outline.has_unclosed_body
                && let Some((end, declarations)) = self.shortcuts.declarations_at(start)
            {
                self.outline.append(declarations);
                self.resume_at(end);
            } else if let Err(mut problem) = self.declaration() {
                let site = ErrorSite { start, accepted: self.previous_end.max(start) };
                problem.help = problem.help.or_else(|| hints::in_declaration(self.file, site));
                self.outline.problems.push(*problem);
                self.recover(start);
            }
        }
    }

    /// Reads declarations up to the first that is wrong or cut short, and returns their text. It leaves out the first,
    /// which may have begun earlier with a `pub`.
    pub fn read_from_guess(mut self) -> Option<Span> {
        self.is_guessing = true;
        self.declaration().ok()?;
        self.outline.clear();
        self.signature = None;
        let (start, mut end) = (self.token.start, None);
        while self.declaration().is_ok() {
            end = Some((self.previous_end, self.outline.values.len(), self.outline.imports.len()));
        }
        // A value or an import is listed before its `;` is found.
        let (end, values, imports) = end?;
        self.outline.values.truncate(values);
        self.outline.imports.truncate(imports);
        Some(Span::new(start, end))
    }

    fn declaration(&mut self) -> Read {
        let word = if self.token.kind == Kind::Name { self.token.text(self.file) } else { b"" };
        match (self.token.kind, word) {
            (Kind::Fn, _) => self.function(Linkage::Private),
            (Kind::Let, _) => self.value(false),
            (_, b"const") => self.value(true),
            (_, b"struct") => self.structure(),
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
        let (start, signature) = (self.token.start, self.signature()?);
        let body = match linkage {
            Linkage::Private | Linkage::Public => self.body()?,
            Linkage::Extern => self.expect(Kind::Semicolon, "`;`").map(|_| Span::default())?,
        };
        let (is_public, shift) = (linkage == Linkage::Public, start - signature.text.start);
        let result = signature.result.map(|name| Token { start: name.start + shift, ..name });
        self.outline.functions.push(FunctionItem {
            name,
            is_public,
            parameters: signature.parameters,
            shift,
            result,
            body,
        });
        Ok(())
    }

    /// Takes a signature. If the last one had the same text, it returns that.
    fn signature(&mut self) -> Read<Signature> {
        let start = self.token.start;
        if let Some(last) = self.signature.clone()
            && self.file.from(start).starts_with(self.file.slice(Span { len: last.closed_len, ..last.text }))
        {
            self.resume_at(start + last.text.len);
            return Ok(last);
        }
        self.expect(Kind::LeftParen, "`(`")?;
        let first_parameter = self.outline.parameters.len() as u32;
        while self.token.kind != Kind::RightParen {
            let name = self.expect(Kind::Name, "a parameter's name")?;
            self.expect(Kind::Colon, "`:` and a type")?;
            let ty = if self.eat(Kind::Ampersand) { self.reference()? } else { self.ty()? };
            self.outline.parameters.push(ParameterItem { name, ty });
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        self.expect(Kind::RightParen, "`,` or `)`")?;
        let result = if self.eat(Kind::Colon) { Some(self.result_type()?) } else { None };
        let (text, parameters) =
            (Span::new(start, self.previous_end), first_parameter..self.outline.parameters.len() as u32);
        let signature = Signature { text, closed_len: self.end - start, parameters, result };
        self.signature = matches!(self.token.kind, Kind::LeftBrace | Kind::Semicolon).then(|| signature.clone());
        Ok(signature)
    }

    fn result_type(&mut self) -> Read<Token> {
        if self.token.kind == Kind::LeftBracket {
            let problem = Problem::new(self.token.span(self.file), "a function cannot return an array or a slice");
            return Err(problem
                .with_help("take a writable slice as a parameter and fill it, or return a struct")
                .into());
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
            && let Some(end) = self.shortcuts.skip_body(self.file, start)
        {
            self.resume_at(end);
            return Ok(Span::new(start, end));
        }
        if self.is_guessing {
            return self.fail("`}`");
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
            Initialiser::List(self.skip_nested(*b"[]")?)
        } else if self.token.kind == Kind::LeftBrace {
            return self.fail("an expression");
        } else {
            Initialiser::Expression(self.constant(Kind::Semicolon)?)
        };
        self.outline.values.push(ValueItem { name, is_constant, ty, initialiser });
        self.expect(Kind::Semicolon, "`;`").map(drop)
    }

    fn structure(&mut self) -> Read {
        self.take();
        let (name, mut fields) = (self.expect(Kind::Name, "a name")?, Vec::new());
        self.expect(Kind::LeftBrace, "`{`")?;
        while self.token.kind != Kind::RightBrace {
            let name = self.expect(Kind::Name, "a field's name")?;
            self.expect(Kind::Colon, "`:` and a type")?;
            fields.push(ParameterItem { name, ty: self.ty()? });
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        self.expect(Kind::RightBrace, "`,` or `}`")?;
        self.outline.structs.push(StructItem { name, fields });
        Ok(())
    }

    /// Takes the first of `brackets` and all up to its partner, and returns the text after it.
    fn skip_nested(&mut self, brackets: [u8; 2]) -> Read<Span> {
        let bracket = self.token.span(self.file);
        let Some(end) = lexer::skip_nested(self.file, bracket.start, brackets) else {
            self.resume_at(self.file.end());
            return Err(Problem::new(bracket, format!("this `{}` is never closed", char::from(brackets[0]))).into());
        };
        self.resume_at(end);
        Ok(Span::new(bracket.end(), end))
    }

    /// Skips a constant expression, up to `closer` or whatever cannot be in one.
    fn constant(&mut self, closer: Kind) -> Read<Span> {
        use Kind::{End, Fn, LeftBrace, Let, RightBrace, Semicolon};
        let start = self.token.start;
        let mut depth = 0u32;
        while !matches!(self.token.kind, End | Fn | Let | LeftBrace | RightBrace | Semicolon)
            && (self.token.kind != closer || depth > 0)
        {
            match self.take().kind {
                Kind::LeftBracket => depth += 1,
                Kind::RightBracket => depth = depth.saturating_sub(1),
                Kind::Name if self.token.kind == LeftBrace => _ = self.skip_nested(*b"{}")?,
                _ => {}
            }
        }
        Ok(Span::new(start, self.token.start))
    }

    /// Takes what follows a `&`.
    fn reference(&mut self) -> Read<TypeItem> {
        if self.token.kind == Kind::LeftBracket {
            let problem = Problem::new(self.token.span(self.file), "a reference is to a struct, not to an array");
            return Err(problem
                .with_help("an array or a slice is passed by reference as it is; leave out the `&`")
                .into());
        }
        let is_const = self.eat_const();
        Ok(TypeItem { name: self.type_name()?, form: Form::Reference { is_const } })
    }

    #[inline]
    fn ty(&mut self) -> Read<TypeItem> {
        let (start, mut depth, mut is_const) = (self.token.start, 0u32, false);
        while self.eat(Kind::LeftBracket) {
            (depth, is_const) = (depth + 1, self.eat_const());
        }
        let name = self.type_name()?;
        if depth == 0 || (depth == 1 && self.eat(Kind::RightBracket)) {
            return Ok(TypeItem { name, form: if depth == 0 { Form::Named } else { Form::Slice { is_const } } });
        }
        for _ in 0..depth {
            if self.eat(Kind::Semicolon) {
                self.constant(Kind::RightBracket)?;
            }
            self.expect(Kind::RightBracket, "`]`")?;
        }
        Ok(TypeItem { name, form: Form::Bracketed(Span::new(start, self.previous_end)) })
    }

    #[inline]
    fn eat_const(&mut self) -> bool {
        self.token.is_word(self.file, "const") && self.eat(Kind::Name)
    }

    #[inline]
    fn type_name(&mut self) -> Read<Token> {
        match self.token.kind {
            kind if kind.is_type_name() => Ok(self.take()),
            Kind::Ampersand => self.fail("a type").map_err(|it| it.with_help(errors::MISPLACED_REFERENCE).into()),
            _ => self.fail("a type"),
        }
    }

    /// Goes on from the first token at or after `position`.
    fn resume_at(&mut self, position: u32) {
        self.end = position;
        self.take();
    }

    fn take(&mut self) -> Token {
        let token = self.token;
        self.previous_end = self.end;
        (self.token, self.end) = scalar::next(self.file, self.end);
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
