//! Global variables, constant tables and strings.

use super::declarer::Declarer;
use crate::front::si::body::Workspace;
use crate::front::si::check::literal::{define_string, number_bits};
use crate::front::si::check::{MAX_DATA_BYTES, Meaning, Scalar, Type, wrong_count};
use crate::front::si::syntax::lexer::{Cut, Pieces};
use crate::front::si::syntax::outline::{Initialiser, ValueItem};
use crate::front::si::syntax::{Kind, Role, Token};
use crate::ir::{Global, Name};
use crate::support::source::{File, Problem, Span};

/// Works out every value that is still pending.
pub fn declare(declarer: &mut Declarer, items: &[ValueItem]) {
    let mut total_bytes = 0;
    for entry in 0..declarer.top_level.values.len() {
        if let Meaning::Pending(index) = *declarer.top_level.values.value_mut(entry) {
            let is_wanted = !declarer.workspace.has_enough_problems();
            let meaning = is_wanted.then(|| global(declarer, &items[index], &mut total_bytes)).flatten();
            *declarer.top_level.values.value_mut(entry) = meaning.unwrap_or(Meaning::Error);
        }
    }
}

fn global(declarer: &mut Declarer, item: &ValueItem, total_bytes: &mut u64) -> Option<Meaning> {
    let file = declarer.sources.file_at(item.name.start);
    let ty = Some(declarer.ty(file, item.ty)).filter(|ty| !ty.is_error())?;
    let (name, scalar, start) = (item.name.span(file), ty.scalar(), declarer.module.data.len());
    let len = match (ty, item.initialiser) {
        (Type::Slice { writable, .. }, _) if writable || !item.is_constant => {
            let help =
                format!("declare an array, `[{scalar}; N]`, or a constant table, `const NAME: [const {scalar}]`");
            return declarer.refuse(Problem::new(name, "a global cannot be a slice").with_help(help));
        }
        (Type::Array { writable: false, .. }, _) if !item.is_constant => {
            let problem = Problem::new(name, "a variable cannot be `const`");
            return declarer.refuse(problem.with_help("declare it with `const`"));
        }
        (Type::Scalar(_) | Type::Slice { .. }, Initialiser::Absent) if item.is_constant => {
            return declarer.refuse(Problem::new(name, "a constant needs an initialiser"));
        }
        (Type::Slice { .. }, Initialiser::Expression(span)) => return string(declarer, file, span, scalar),
        (Type::Slice { .. }, Initialiser::List(span)) => Some(table(declarer, file, span, scalar)?),
        (Type::Array { len, .. }, Initialiser::List(span)) => match table(declarer, file, span, scalar)? {
            listed if listed == len => Some(len),
            listed => return declarer.refuse(wrong_count(Span::new(span.start - 1, span.start), len, listed)),
        },
        (Type::Array { len, .. }, Initialiser::Absent) => Some(len),
        (Type::Array { .. }, Initialiser::Expression(span)) => {
            let problem = Problem::new(span, "an array's initialiser is a list of its elements");
            return declarer
                .refuse(problem.with_help("a string is declared as `const NAME: [const byte] = \"text\";`"));
        }
        (Type::Scalar(_), Initialiser::Expression(span)) => {
            let bits = declarer.parse(file, span, "`;`").then(|| declarer.evaluate(file, scalar))??;
            append(&mut declarer.module.data, scalar, bits);
            None
        }
        (Type::Scalar(_), Initialiser::List(_)) => {
            return declarer.refuse(Problem::new(name, "a list of elements initialises an array, not a scalar"));
        }
        (Type::Scalar(_) | Type::Slice { .. }, Initialiser::Absent) => None,
    };
    let bytes = u64::from(scalar.size()) * u64::from(len.unwrap_or(1));
    if *total_bytes + bytes > MAX_DATA_BYTES {
        return declarer.refuse(too_much_data(name));
    }
    *total_bytes += bytes;

    let writable = !item.is_constant;
    let id = declarer.module.globals.alloc(Global {
        name: Name::borrowed(name),
        ty: scalar.machine(),
        len,
        writable,
        in_runtime: declarer.top_level.is_runtime,
        data: 0..0,
    });
    declarer.module.set_data(id, start);
    Some(match (ty, len) {
        (_, None) => Meaning::Global { id, ty: scalar },
        (Type::Array { element, .. }, Some(len)) => {
            Meaning::Table { id, ty: Type::Array { element, writable, len }, len }
        }
        (_, Some(len)) => Meaning::Table { id, ty, len },
    })
}

fn string(declarer: &mut Declarer, file: File, span: Span, element: Scalar) -> Option<Meaning> {
    declarer.parse(file, span, "`;`").then_some(())?;
    let literal = match declarer.workspace.parser.nodes[..] {
        [node] if node.role == Role::String && element == Scalar::Byte => node.token().span(file),
        _ => return declarer.refuse(Problem::new(span, format!("expected a list of `{element}` elements"))),
    };
    match define_string(declarer.module, file, literal, &mut Vec::new()) {
        Ok((id, len)) => Some(Meaning::String { id, len }),
        Err(problem) => declarer.refuse(problem),
    }
}

/// Appends the listed elements to the module's data, and counts them. A plain number never becomes a node.
fn table(declarer: &mut Declarer, file: File, span: Span, ty: Scalar) -> Option<u32> {
    let (start, problems) = (declarer.module.data.len(), declarer.workspace.problem_count());
    let mut pieces = Pieces::new(file, span, Cut::AfterComma);
    declarer.workspace.parser.begin();
    while !pieces.is_finished() {
        pieces.lex_next(&mut declarer.workspace.tokens);
        let mut at = 0;
        while !matches!(declarer.workspace.tokens[at].kind, Kind::End | Kind::RightBracket) {
            let (bits, separator) = match plain_number(file, &declarer.workspace.tokens[at..], ty) {
                Some((bits, len)) => (bits, at + len),
                None => computed_element(declarer, file, at, ty)?,
            };
            append(&mut declarer.module.data, ty, bits);
            at = separator + 1;
        }
        if declarer.module.data.len() as u64 > MAX_DATA_BYTES {
            declarer.module.data.truncate(start);
            return declarer.refuse(too_much_data(Span { len: 0, ..span }));
        }
    }
    (declarer.workspace.problem_count() == problems).then(|| (declarer.module.data.len() - start) as u32 / ty.size())
}

/// The bits of the element that opens `tokens` and how many tokens it has, if it is a number that fits.
#[inline]
fn plain_number(file: File, tokens: &[Token], ty: Scalar) -> Option<(u64, usize)> {
    let negative = tokens[0].kind == Kind::Minus;
    let [number, separator, ..] = tokens[usize::from(negative)..] else { return None };
    let is_plain = (number.kind == Kind::Float || number.kind.is_integer_literal())
        && matches!(separator.kind, Kind::Comma | Kind::RightBracket);
    Some((is_plain.then(|| number_bits(file, number, negative, ty))??, 1 + usize::from(negative)))
}

/// The element at the token `at`, and the index of the token after it. `None` abandons the table.
fn computed_element(declarer: &mut Declarer, file: File, at: usize, ty: Scalar) -> Option<(u64, usize)> {
    let Workspace { parser, tokens, .. } = declarer.workspace;
    let separator = parser.parse_constant(file, tokens, at, &[Kind::Comma, Kind::RightBracket], "`,` or `]`")?;
    let bits = declarer.evaluate(file, ty);
    (!declarer.workspace.has_enough_problems()).then_some((bits.unwrap_or(0), separator))
}

#[inline]
fn append(data: &mut Vec<u8>, ty: Scalar, bits: u64) {
    // A copy of a fixed size needs no call.
    data.extend_from_slice(&bits.to_le_bytes());
    data.truncate(data.len() - size_of_val(&bits) + ty.size() as usize);
}

fn too_much_data(span: Span) -> Problem {
    Problem::new(span, "the program's globals take more than 1 GiB")
}
