//! Reads the top level of IR text: globals, strings, and the signatures of functions.

use foldhash::{HashMap, HashSet};

use super::cursor::{Cursor, Parsed, Token};
use crate::ir::{FunctionId, Global, GlobalId, Linkage, Module, Name, ParameterKind, ShapeId, StringId, Type};
use crate::support::escape::unescape;
use crate::support::source::{File, Problem, Span};

const MAX_GLOBAL_BYTES: u64 = 1 << 30;

/// The top-level names of a file of IR text.
#[derive(Default)]
pub struct Names {
    pub(super) functions: HashMap<Box<[u8]>, FunctionId>,
    pub(super) globals: HashMap<Box<[u8]>, GlobalId>,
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
            b"string" => top.string()?,
            b"fn" | b"pub" | b"extern" => bodies.push(top.function()?),
            _ => return Err(top.cursor.expected("`fn`, `pub`, `extern`, `let`, `const` or `string`")),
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
    fn global(&mut self) -> Parsed<()> {
        let writable = self.cursor.take().is("let");
        let name = self.cursor.plain_name()?;
        self.cursor.expect(":")?;
        let (ty, len) = match parameter_type(&mut self.cursor)? {
            (ty, ParameterKind::Value) if writable => (ty, None),
            (_, ParameterKind::Array { element, writable: true, len: Some(len) }) => {
                (element.scalar().unwrap_or_default(), Some(len))
            }
            _ if writable => return Err(name.problem("the global ", " must be a scalar or a `[T; N]`")),
            _ => return Err(name.problem("the constant ", " must be a `[T; N]`")),
        };
        self.global_bytes += u64::from(ty.size()) * u64::from(len.unwrap_or(1));
        if self.global_bytes > MAX_GLOBAL_BYTES {
            return Err(Problem::new(name.span, "the program's globals take more than 1 GiB"));
        }
        let start = self.module.data.len();
        if self.cursor.eat("=") {
            self.initialiser(name, ty, len)?;
        }
        let global = Global { name: Name::borrowed(name.span), ty, len, writable, in_runtime: false, data: 0..0 };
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
        let result = if has_result { self.cursor.scalar_type()? } else { Type::Void };

        if name.is("main") && (is_extern || !parameters.is_empty() || result != Type::I32) {
            return Err(Problem::new(name.span, "`main` must be declared as `fn main(): int`"));
        }
        let linkage = match (is_extern, is_public || name.is("main")) {
            (true, _) => Linkage::Imported,
            (false, true) => Linkage::Exported,
            (false, false) => Linkage::Private,
        };
        let mut signature = self.module.begin_signature(ShapeId::of(result), linkage.is_foreign());
        for (name, ty, kind) in parameters {
            self.module.add_parameter(&mut signature, name, ty, kind);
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

    fn parameters(&mut self, may_repeat: bool) -> Parsed<Vec<(Name, Type, ParameterKind)>> {
        let (mut seen, mut parameters) = (HashSet::default(), Vec::new());
        self.cursor.expect("(")?;
        self.cursor.list(")", |cursor| {
            let name = cursor.plain_name()?;
            cursor.expect(":")?;
            let (ty, kind) = parameter_type(cursor)?;
            parameters.push((Name::borrowed(name.span), ty, kind));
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

/// A scalar type, or a `ptr` and the array that it points to.
fn parameter_type(cursor: &mut Cursor) -> Parsed<(Type, ParameterKind)> {
    if !cursor.eat("[") {
        return Ok((cursor.scalar_type()?, ParameterKind::Value));
    }
    let writable = !cursor.eat("const");
    let element = ShapeId::of(cursor.scalar_type()?);
    let len = cursor.eat(";").then(|| cursor.count()).transpose()?;
    cursor.expect("]").map(|()| (Type::Ptr, ParameterKind::Array { element, writable, len }))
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
