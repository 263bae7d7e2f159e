//! Works out top-level constants and globals.

use super::array::wrong_count;
use super::body::Checker;
use super::literal::{number_bits, string_length};
use super::lowering::Lowering;
use super::names::Name;
use super::top_level::{INVALID, MAX_DATA_BYTES, Meaning, NameSpace, Program, value_type};
use crate::front::si::check::top_level::Shape;
use crate::front::si::syntax::lexer::{Cut, Pieces};
use crate::front::si::syntax::outline::{Form, Initialiser, TypeItem, ValueItem};
use crate::front::si::syntax::{Kind, Role, Token};
use crate::ir::{Global, Module, Type};
use crate::support::source::{File, MAX_PROBLEMS, Problem, Sources, Span, excerpt};

/// Fills a module and a name space from an outline. Problems go to the checker.
pub struct Declarer<'a> {
    pub checker: &'a mut Checker,
    pub sources: &'a Sources,
    pub module: &'a mut Module,
    pub names: &'a mut NameSpace,
    /// The size of the globals so far.
    pub data_bytes: u64,
}

impl<'a> Declarer<'a> {
    pub fn values(&mut self, items: &[ValueItem]) {
        for (index, item) in items.iter().enumerate() {
            let name = self.name(item.name);
            match self.names.values.get(name) {
                Some(_) => self.redeclared(item.name),
                None => self.names.values.push(name, Meaning::Pending(index)),
            }
        }
        self.scalar_constants(items);
        for entry in 0..self.names.values.len() {
            if let Meaning::Pending(index) = *self.names.values.value_mut(entry) {
                let meaning = if self.has_enough_problems() { None } else { self.global(&items[index]) };
                *self.names.values.value_mut(entry) = meaning.unwrap_or(Meaning::Invalid);
            }
        }
    }

    /// Evaluates each constant after those that it names, depth first.
    fn scalar_constants(&mut self, items: &[ValueItem]) {
        let expression_of = |meaning: Meaning| match meaning {
            Meaning::Pending(index) => match items[index] {
                item @ ValueItem { is_constant: true, initialiser: Initialiser::Expression(span), .. } => {
                    matches!(item.ty.form, Form::Scalar).then_some((item, span))
                }
                _ => None,
            },
            _ => None,
        };
        let mut is_open = vec![false; self.names.values.len()];
        let mut stack: Vec<usize> = (0..self.names.values.len()).rev().collect();
        while let Some(&entry) = stack.last() {
            let Some((item, span)) = expression_of(*self.names.values.value_mut(entry)) else {
                stack.pop();
                continue;
            };
            let file = self.sources.file_at(span.start);
            let mut is_valid = !self.has_enough_problems() && self.parse(file, span, "`;`");
            if is_valid && !std::mem::replace(&mut is_open[entry], true) {
                let waiting = stack.len();
                for node in self.checker.parser.nodes.iter().filter(|node| node.role == Role::Variable) {
                    match self.names.values.find(Name::at(file, node.token())) {
                        Some((needed, &meaning)) if expression_of(meaning).is_some() && is_open[needed] => {
                            let message =
                                format!("the constant `{}` depends on itself", excerpt(node.token().text(file)));
                            self.checker.state.problems.push(Problem::new(node.token().span(file), message));
                            is_valid = false;
                            break;
                        }
                        Some((needed, &meaning)) if expression_of(meaning).is_some() => stack.push(needed),
                        _ => {}
                    }
                }
                if is_valid && stack.len() > waiting {
                    continue;
                }
            }
            let ty = value_type(file, item.ty.name, &mut self.checker.state.problems);
            let bits = if is_valid { self.lowering(file).evaluate(|it| it.end_constant(ty)) } else { None };
            *self.names.values.value_mut(entry) = bits.map_or(Meaning::Invalid, |bits| Meaning::Constant { ty, bits });
        }
    }

    fn global(&mut self, item: &ValueItem) -> Option<Meaning> {
        let file = self.sources.file_at(item.name.start);
        let (ty, shape) = self.ty(file, item.ty);
        let (name, start) = (item.name.span(file), self.module.data.len());
        let len = match (shape, item.initialiser) {
            _ if ty == INVALID => return None,
            (Shape::Slice { writable }, _) if writable || !item.is_constant => {
                let help = format!("declare an array, `[{ty}; N]`, or a constant table, `const NAME: [const {ty}]`");
                return self.refuse(Problem::new(name, "a global cannot be a slice").with_help(help));
            }
            (Shape::Array { writable: false, .. }, _) if !item.is_constant => {
                return self
                    .refuse(Problem::new(name, "a variable cannot be `const`").with_help("declare it with `const`"));
            }
            (Shape::Scalar | Shape::Slice { .. }, Initialiser::Absent) if item.is_constant => {
                return self.refuse(Problem::new(name, "a constant needs an initialiser"));
            }
            (Shape::Slice { .. }, Initialiser::Expression(span)) => return self.string(file, span, ty),
            (Shape::Slice { .. }, Initialiser::List(span)) => Some(self.table(file, span, ty)?),
            (Shape::Array { len, .. }, Initialiser::List(span)) => match self.table(file, span, ty)? {
                listed if listed == len => Some(len),
                listed => return self.refuse(wrong_count(Span { start: span.start - 1, len: 1 }, len, listed)),
            },
            (Shape::Array { len, .. }, Initialiser::Absent) => Some(len),
            (Shape::Array { .. }, Initialiser::Expression(span)) => {
                let help = "a string is declared as `const NAME: [const byte] = \"text\";`";
                return self
                    .refuse(Problem::new(span, "an array's initialiser is a list of its elements").with_help(help));
            }
            (Shape::Scalar, Initialiser::Expression(span)) => {
                let parsed = self.parse(file, span, "`;`");
                let bits = parsed.then(|| self.lowering(file).evaluate(|it| it.end_constant(ty)))??;
                self.append(ty, bits);
                None
            }
            (Shape::Scalar, Initialiser::List(_)) => {
                return self.refuse(Problem::new(name, "a list of elements initialises an array, not a scalar"));
            }
            (Shape::Scalar | Shape::Slice { .. }, Initialiser::Absent) => None,
        };

        let bytes = u64::from(ty.size()) * u64::from(len.unwrap_or(1));
        if self.data_bytes + bytes > MAX_DATA_BYTES {
            return self.refuse(too_much_data(name));
        }
        self.data_bytes += bytes;
        if self.module.data[start..].iter().all(|&byte| byte == 0) {
            self.module.data.truncate(start);
        }
        let data = start as u32..self.module.data.len() as u32;
        let (writable, in_runtime) = (!item.is_constant, self.names.is_runtime);
        let id = self.module.globals.alloc(Global {
            name: crate::ir::Name::borrowed(name),
            ty,
            len,
            writable,
            in_runtime,
            data,
        });
        Some(if let Shape::Slice { .. } = shape { Meaning::Table(id) } else { Meaning::Global(id) })
    }

    fn string(&mut self, file: File, span: Span, ty: Type) -> Option<Meaning> {
        self.parse(file, span, "`;`").then_some(())?;
        let literal = match self.checker.parser.nodes[..] {
            [node] if node.role == Role::String && ty == Type::U8 => node.token().span(file),
            _ => return self.refuse(Problem::new(span, format!("expected a list of `{ty}` elements"))),
        };
        match string_length(file, literal, &mut self.checker.state.bytes) {
            Ok(len) => Some(Meaning::String {
                literal: self.module.strings.define(literal.start, &self.checker.state.bytes),
                len,
            }),
            Err(problem) => self.refuse(problem),
        }
    }

    /// Appends the listed elements to the module's data, and counts them. A plain number never becomes a node.
    fn table(&mut self, file: File, span: Span, ty: Type) -> Option<u32> {
        let (start, problems) = (self.module.data.len(), self.checker.problem_count());
        let mut pieces = Pieces::new(file, span, Cut::AfterComma);
        self.checker.parser.begin();
        while !pieces.is_finished() {
            pieces.lex_next(&mut self.checker.tokens);
            let mut at = 0;
            while !matches!(self.checker.tokens[at].kind, Kind::End | Kind::RightBracket) {
                let (bits, separator) = match plain_number(file, &self.checker.tokens[at..], ty) {
                    Some((bits, len)) => (bits, at + len),
                    None => self.computed_element(file, at, ty)?,
                };
                self.append(ty, bits);
                at = separator + 1;
            }
            if self.module.data.len() as u64 > MAX_DATA_BYTES {
                self.module.data.truncate(start);
                return self.refuse(too_much_data(Span { len: 0, ..span }));
            }
        }
        (self.checker.problem_count() == problems).then(|| (self.module.data.len() - start) as u32 / ty.size())
    }

    /// The element at the token `at`, and the index of the token after it. `None` abandons the table.
    fn computed_element(&mut self, file: File, at: usize, ty: Type) -> Option<(u64, usize)> {
        let Checker { parser, tokens, .. } = self.checker;
        let separator = parser.parse_constant(file, tokens, at, &[Kind::Comma, Kind::RightBracket], "`,` or `]`")?;
        let bits = self.lowering(file).evaluate(|it| it.end_constant(ty));
        (!self.has_enough_problems()).then_some((bits.unwrap_or(0), separator))
    }

    #[inline]
    fn append(&mut self, ty: Type, bits: u64) {
        let data = &mut self.module.data;
        data.extend_from_slice(&bits.to_le_bytes());
        data.truncate(data.len() - 8 + ty.size() as usize);
    }

    /// The type of a parameter or global, which is [`INVALID`] after an error.
    #[inline]
    pub fn ty(&mut self, file: File, item: TypeItem) -> (Type, Shape) {
        let ty = value_type(file, item.name, &mut self.checker.state.problems);
        match item.form {
            Form::Scalar => (ty, Shape::Scalar),
            Form::Slice { is_const } => (ty, Shape::Slice { writable: !is_const }),
            Form::Array { is_const, length } => {
                let parsed = !self.has_enough_problems() && self.parse(file, length, "`]`");
                match parsed.then(|| self.lowering(file).evaluate(|it| it.end_length())).flatten() {
                    Some(len) => (ty, Shape::Array { writable: !is_const, len }),
                    None => (INVALID, Shape::Scalar),
                }
            }
        }
    }

    /// Parses the constant expression that is all of `span`, which `closer` follows.
    fn parse(&mut self, file: File, span: Span, closer: &str) -> bool {
        let Checker { parser, tokens, .. } = self.checker;
        Pieces::new(file, span, Cut::Nowhere).lex_next(tokens);
        parser.begin();
        parser.parse_constant(file, tokens, 0, &[Kind::End], closer).is_some()
    }

    fn lowering<'b>(&'b mut self, file: File<'b>) -> Lowering<'b> {
        let program = Program { sources: self.sources, module: self.module, names: self.names };
        Lowering { state: &mut self.checker.state, program, file, nodes: &self.checker.parser.nodes }
    }

    pub fn name(&self, token: Token) -> Name<'a> {
        Name::at(self.sources.file_at(token.start), token)
    }

    pub fn has_enough_problems(&self) -> bool {
        self.checker.problem_count() > MAX_PROBLEMS
    }

    pub fn refuse<T>(&mut self, problem: Problem) -> Option<T> {
        if !self.has_enough_problems() {
            self.checker.state.problems.push(problem);
        }
        None
    }

    #[cold]
    pub fn redeclared(&mut self, name: Token) {
        if !self.has_enough_problems() {
            let span = name.span(self.sources.file_at(name.start));
            self.refuse::<()>(Problem::new(
                span,
                format!("`{}` is already declared", excerpt(self.sources.slice(span))),
            ));
        }
    }
}

impl Lowering<'_> {
    /// Lowers all the nodes as one constant expression, which `finish` pops.
    fn evaluate<T>(&mut self, finish: impl FnOnce(&mut Self) -> T) -> T {
        self.begin_constant();
        self.run(false);
        finish(self)
    }
}

/// The bits of the element that opens `tokens` and how many tokens it has, if it is a number that fits.
#[inline]
fn plain_number(file: File, tokens: &[Token], ty: Type) -> Option<(u64, usize)> {
    let negative = tokens[0].kind == Kind::Minus;
    let [number, separator, ..] = tokens[usize::from(negative)..] else { return None };
    let is_plain = (number.kind == Kind::Float || number.kind.is_integer_literal())
        && matches!(separator.kind, Kind::Comma | Kind::RightBracket);
    Some((is_plain.then(|| number_bits(file, number, negative, ty))??, 1 + usize::from(negative)))
}

fn too_much_data(span: Span) -> Problem {
    Problem::new(span, "the program's globals take more than 1 GiB")
}
