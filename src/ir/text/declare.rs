//! Reads the top level of IR text: structs, globals, strings, and the signatures of functions.

use foldhash::{HashMap, HashSet};

use super::cursor::{Cursor, Parsed, Token};
use super::types::{Passed, parameter_type, scalar_or_record, shape, struct_name};
use crate::ir::{FunctionId, Global, GlobalId, Linkage, Module, Name, ParameterKind, ShapeId, StringId, Type};
use crate::support::escape::unescape;
use crate::support::source::{File, Problem, Span};

const MAX_GLOBAL_BYTES: u64 = 1 << 30;

/// The top-level names of a file of IR text.
#[derive(Default)]
pub struct Names {
    pub(super) functions: HashMap<Box<[u8]>, FunctionId>,
    pub(super) globals: HashMap<Box<[u8]>, GlobalId>,
    pub(super) records: HashMap<Box<[u8]>, ShapeId>,
    pub(super) strings: HashMap<Box<[u8]>, StringId>,
}

/// Adds the declarations of `file` to `module`, and the text of each function to `bodies`: empty for an `extern`.
pub fn declare(file: File, module: &mut Module, bodies: &mut Vec<Span>) -> Parsed<Names> {
    let cursor = Cursor::new(file, Span::new(file.start(), file.end()));
    let mut top = TopLevel { cursor, module, names: Names::default(), global_bytes: 0 };
    loop {
        top.cursor.skip_blank_lines();
        match top.cursor.next.text {
            [] => return Ok(top.names),
            b"let" | b"const" => top.global()?,
            b"struct" => top.record()?,
            b"string" => top.string()?,
            b"fn" | b"pub" | b"extern" => bodies.push(top.function()?),
            _ => return Err(top.cursor.expected("`fn`, `pub`, `extern`, `let`, `const`, `struct` or `string`")),
        }
        top.cursor.end_line()?;
    }
}

struct TopLevel<'a, 'm> {
    cursor: Cursor<'a>,
    module: &'m mut Module,
    names: Names,
    global_bytes: u64,
}

impl TopLevel<'_, '_> {
    fn record(&mut self) -> Parsed<()> {
        self.cursor.take();
        let name = self.cursor.accept("a name that is not a type's", struct_name)?;
        let (mut seen, mut fields) = (HashSet::default(), Vec::new());
        self.cursor.expect("{")?;
        self.cursor.list("}", |cursor| {
            let name = cursor.plain_name()?;
            cursor.expect(":")?;
            fields.push((Name::borrowed(name.span), shape(cursor, &self.names, &self.module.shapes)?));
            if seen.insert(name.text) { Ok(()) } else { Err(redeclared(name)) }
        })?;
        if fields.is_empty() {
            return Err(name.problem("the struct ", " has no fields"));
        }
        let record = self.module.shapes.record(Name::borrowed(name.span), fields.into_iter());
        let record = record.ok_or_else(|| name.problem("the struct ", " takes more than 1 GiB"))?;
        self.names.records.insert(name.text.into(), record).map_or(Ok(()), |_| Err(redeclared(name)))
    }

    fn global(&mut self) -> Parsed<()> {
        let writable = self.cursor.take().is("let");
        let name = self.cursor.plain_name()?;
        self.cursor.expect(":")?;
        let (shape, len) = match parameter_type(&mut self.cursor, &self.names, &self.module.shapes)? {
            Passed::ByValue(shape) if writable => (shape, None),
            Passed::ByAddress(ParameterKind::Array { element, writable: true, len: Some(len) }) => (element, Some(len)),
            _ if writable => return Err(name.problem("the global ", " must be a scalar or a `[T; N]`")),
            _ => return Err(name.problem("the constant ", " must be a `[T; N]`")),
        };
        let ty = shape.scalar().ok_or_else(|| {
            let problem = name.problem("", " must hold scalars");
            problem.with_help("declare a struct or a nested array as a flat array of its size and alignment")
        })?;
        self.global_bytes += u64::from(ty.size()) * u64::from(len.unwrap_or(1));
        if self.global_bytes > MAX_GLOBAL_BYTES {
            return Err(Problem::new(name.span, "the program's globals take more than 1 GiB"));
        }
        let start = self.module.data.len();
        if self.cursor.eat("=") {
            self.initialiser(name, ty, len)?;
        }
        let global = Global::new(Name::borrowed(name.span), ty, len, writable);
        let id = self.module.globals.alloc(global);
        self.module.set_data(id, start);
        self.names.globals.insert(name.text.into(), id).map_or(Ok(()), |_| Err(redeclared(name)))
    }

    fn string(&mut self) -> Parsed<()> {
        self.cursor.take();
        let name = self.cursor.plain_name()?;
        self.cursor.expect("=")?;
        let string = string_literal(&mut self.cursor, self.module)?;
        self.names.strings.insert(name.text.into(), string).map_or(Ok(()), |_| Err(redeclared(name)))
    }

    fn initialiser(&mut self, name: Token, ty: Type, len: Option<u32>) -> Parsed<()> {
        let mut listed = 0;
        let mut element = |cursor: &mut Cursor| {
            listed += 1;
            self.module.data.extend_from_slice(&cursor.constant(ty)?.to_le_bytes()[..ty.size() as usize]);
            Ok(())
        };
        let Some(len) = len else { return element(&mut self.cursor) };
        self.cursor.expect("[")?;
        self.cursor.list("]", element)?;
        if listed == len { Ok(()) } else { Err(name.problem("", &format!(" has length {len}, but lists {listed}"))) }
    }

    /// Declares a function, and returns the text after its `{`, up to and including the `}`.
    fn function(&mut self) -> Parsed<Span> {
        let is_public = self.cursor.eat("pub");
        let is_extern = !is_public && self.cursor.eat("extern");
        self.cursor.expect("fn")?;
        let name = self.cursor.plain_name()?;
        let parameters = self.parameters(is_extern)?;
        let has_result = self.cursor.eat(":") && !self.cursor.eat("void");
        let result =
            if has_result { scalar_or_record(&mut self.cursor, &self.names)? } else { ShapeId::of(Type::Void) };

        if name.is("main") && (is_extern || !parameters.is_empty() || result != ShapeId::of(Type::I32)) {
            return Err(Problem::new(name.span, "`main` must be declared as `fn main(): int`"));
        }
        let linkage = match (is_extern, is_public || name.is("main")) {
            (true, _) => Linkage::Imported,
            (false, true) => Linkage::Exported,
            (false, false) => Linkage::Private,
        };
        let mut signature = self.module.signatures().begin(result, linkage.is_foreign());
        for (name, passed) in parameters {
            match passed {
                Passed::ByAddress(kind) => self.module.signatures().add(&mut signature, name, Type::Ptr, kind),
                Passed::ByValue(shape) => match shape.scalar() {
                    Some(ty) => self.module.signatures().add(&mut signature, name, ty, ParameterKind::Value),
                    None => self.module.signatures().add_record(&mut signature, name, shape),
                },
            }
        }
        let id = self.module.add_function(Name::borrowed(name.span), linkage, &signature);
        if self.names.functions.insert(name.text.into(), id).is_some() {
            return Err(redeclared(name));
        }
        if name.is("main") {
            self.module.main = Some(id);
        }
        if is_extern { Ok(Span::default()) } else { self.skip_body() }
    }

    fn parameters(&mut self, may_repeat: bool) -> Parsed<Vec<(Name, Passed)>> {
        let (mut seen, mut parameters) = (HashSet::default(), Vec::new());
        self.cursor.expect("(")?;
        self.cursor.list(")", |cursor| {
            let name = cursor.plain_name()?;
            cursor.expect(":")?;
            parameters.push((Name::borrowed(name.span), parameter_type(cursor, &self.names, &self.module.shapes)?));
            if seen.insert(name.text) || may_repeat { Ok(()) } else { Err(redeclared(name)) }
        })?;
        Ok(parameters)
    }

    fn skip_body(&mut self) -> Parsed<Span> {
        let start = self.cursor.next.span.end();
        self.cursor.expect("{")?;
        while !matches!(self.cursor.next.text, b"}" | b"{" | b"\"" | []) {
            self.cursor.take();
        }
        let end = self.cursor.next.span.end();
        self.cursor.expect("}").map(|()| Span::new(start, end))
    }
}

pub fn string_literal(cursor: &mut Cursor, module: &Module) -> Parsed<StringId> {
    let string = cursor.accept("a string", |token| matches!(token.text, [b'"', .., b'"']).then_some(token))?;
    let mut bytes = Vec::new();
    unescape(string.text, &mut bytes).map_err(|_| Problem::new(string.span, "this string has an unknown escape"))?;
    Ok(module.strings.define(string.span, &bytes))
}

pub fn redeclared(name: Token) -> Problem {
    name.problem("", " is already declared")
}
