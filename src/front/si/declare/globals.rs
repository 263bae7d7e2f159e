//! Global variables, constants, tables and strings.

use super::data::{self, too_much_data};
use super::declarer::Declarer;
use crate::front::si::check::literal::define_string;
use crate::front::si::check::{MAX_DATA_BYTES, Meaning, NOT_A_LIST, Scalar, Type, misplaced_list, wrong_count};
use crate::front::si::syntax::Role;
use crate::front::si::syntax::outline::{Initialiser, ValueItem};
use crate::ir::{Global, Name, ShapeId};
use crate::support::source::{File, Problem, Span};

/// Works out every value that is still pending.
pub fn declare(declarer: &mut Declarer, items: &[ValueItem]) {
    for entry in 0..declarer.top_level.values.len() {
        if let Meaning::Pending(index) = *declarer.top_level.values.value_mut(entry) {
            let is_wanted = !declarer.workspace.has_enough_problems();
            let meaning = is_wanted.then(|| value(declarer, &items[index])).flatten();
            *declarer.top_level.values.value_mut(entry) = meaning.unwrap_or(Meaning::Error);
        }
    }
}

/// What `item` stands for, unless it has an error. The constants and structs that it names have been worked out.
pub fn value(declarer: &mut Declarer, item: &ValueItem) -> Option<Meaning> {
    let (file, start) = (declarer.sources.file_at(item.name.start), declarer.module.data.len());
    let (ty, name) = (declarer.ty(file, item.ty), item.name.span(file));
    let (shape, writable) = (ty.element().or(ty.record()).unwrap_or(ty.scalar().shape()), !item.is_constant);
    let len = match (ty, item.initialiser) {
        (Type::Scalar(ty), Initialiser::Expression(span)) if item.is_constant => {
            let bits = declarer.parse(file, span, "`;`").then(|| declarer.evaluate(file, ty))??;
            return Some(Meaning::Constant { ty, bits });
        }
        (Type::ERROR, _) => return None,
        (Type::Slice { .. }, _) if ty.is_writable() || writable => {
            let element = declarer.outer().spell_shape(shape);
            let help =
                format!("declare an array, `[{element}; N]`, or a constant table, `const NAME: [const {element}]`");
            return declarer.refuse(Problem::new(name, "a global cannot be a slice").with_help(help));
        }
        (Type::Array { writable: false, .. }, _) if writable => {
            let problem = Problem::new(name, "a variable cannot be `const`");
            return declarer.refuse(problem.with_help("declare it with `const`"));
        }
        (Type::Slice { .. }, Initialiser::Expression(span)) => return string(declarer, file, span, shape),
        (Type::Slice { .. }, Initialiser::List(span)) => Some(data::table(declarer, file, span, shape)?),
        (Type::Array { len, .. }, Initialiser::List(span)) => match data::table(declarer, file, span, shape)? {
            listed if listed == len => Some(len),
            listed => return declarer.refuse(wrong_count(Span::new(span.start - 1, span.start), len, listed)),
        },
        (Type::Array { len, .. }, Initialiser::Absent) => Some(len),
        (Type::Array { .. }, Initialiser::Expression(span)) => {
            let help = "a string is declared as `const NAME: [const byte] = \"text\";`";
            return declarer.refuse(Problem::new(span, NOT_A_LIST).with_help(help));
        }
        (_, Initialiser::Absent) if item.is_constant => {
            return declarer.refuse(Problem::new(name, "a constant needs an initialiser"));
        }
        (_, Initialiser::Absent) => None,
        (_, Initialiser::Expression(span)) => data::single(declarer, file, span, shape).map(|()| None)?,
        (_, Initialiser::List(_)) => return declarer.refuse(misplaced_list(declarer.outer(), name, ty)),
    };
    let bytes = u64::from(declarer.module.shapes.size(shape)) * u64::from(len.unwrap_or(1));
    if declarer.global_bytes + bytes > MAX_DATA_BYTES {
        return declarer.refuse(too_much_data(name));
    }
    declarer.global_bytes += bytes;

    let (word, words) = declarer.module.shapes.words(shape);
    let word_count = (!matches!(ty, Type::Scalar(_))).then_some(words * len.unwrap_or(1));
    let global = Global::new(Name::borrowed(name), word, word_count, writable);
    let id = declarer.module.globals.alloc(Global { in_runtime: declarer.top_level.is_runtime, ..global });
    declarer.module.set_data(id, start);
    Some(match (ty, len) {
        (Type::Scalar(ty), _) => Meaning::Global { id, ty },
        (_, None) => Meaning::Struct { id, record: shape, writable },
        (Type::Array { element, .. }, Some(len)) => {
            Meaning::Table { id, ty: Type::Array { element, writable, len }, len }
        }
        (_, Some(len)) => Meaning::Table { id, ty, len },
    })
}

fn string(declarer: &mut Declarer, file: File, span: Span, element: ShapeId) -> Option<Meaning> {
    declarer.parse(file, span, "`;`").then_some(())?;
    let literal = match declarer.workspace.parser.nodes[..] {
        [node] if node.role == Role::String && element == Scalar::Byte.shape() => node.token().span(file),
        _ => {
            let message = format!("expected a list of `{}` elements", declarer.outer().spell_shape(element));
            return declarer.refuse(Problem::new(span, message));
        }
    };
    match define_string(declarer.module, file, literal, &mut Vec::new()) {
        Ok((id, len)) => Some(Meaning::String { id, len }),
        Err(problem) => declarer.refuse(problem),
    }
}
