//! Lists and struct literals. One that is a part of another is written straight into its place.

use super::context::{Context, Outer};
use super::operands::Operands;
use super::types::{Scalar, Type};
use super::{field, place, temporary};
use crate::ir::{LocalArray, ShapeId};
use crate::support::source::{Problem, Span};

const ERROR: ShapeId = Scalar::Error.shape();

pub const NOT_A_LIST: &str = "an array's initialiser is a list of its elements";

#[derive(Default)]
pub struct Initialisers {
    open: Vec<Open>,
    /// For the open literals, each field that has been named: its place among its struct's, and its node.
    named: Vec<(u32, u32)>,
}

/// Where a value goes.
#[derive(Clone, Copy)]
struct Target {
    room: LocalArray,
    offset: u32,
    shape: ShapeId,
}

#[derive(Clone, Copy)]
struct Open {
    /// The struct, or the first element.
    start: Target,
    /// The part that comes next.
    next: Target,
    /// For a list, how many elements it must have, and has so far.
    len: u32,
    listed: u32,
    /// Where its entries of `named` begin.
    first_named: usize,
    is_inner: bool,
}

impl Initialisers {
    pub fn clear(&mut self) {
        self.open.clear();
        self.named.clear();
    }

    pub fn is_any_open(&self) -> bool {
        !self.open.is_empty()
    }

    fn push(&mut self, start: Target, len: u32, is_inner: bool) {
        self.open.push(Open { start, next: start, len, listed: 0, first_named: self.named.len(), is_inner });
    }

    fn innermost(&mut self) -> &mut Open {
        self.open.last_mut().expect("the parser opens every list and literal")
    }

    /// Begins a list that fills `room`.
    pub fn begin_list(&mut self, room: LocalArray, element: ShapeId, len: u32) {
        self.push(Target { room, offset: 0, shape: element }, len, false);
    }

    /// Begins a list that is the next part of another, or of a literal.
    pub fn begin_inner_list(&mut self, cx: &mut Context, at: u32) {
        let target = self.innermost().next;
        let (element, len) = match Type::of(cx.shapes(), target.shape, true) {
            Type::Array { element, len, .. } => (element, len),
            other => {
                refuse_list(cx, at, other);
                (ERROR, 0)
            }
        };
        self.push(Target { shape: element, ..target }, len, true);
    }

    pub fn end_list(&mut self, cx: &mut Context, at: u32) {
        let Open { start, len, listed, is_inner, .. } = self.open.pop().expect("a list is open");
        if listed != len && start.shape != ERROR {
            cx.report(wrong_count(cx.span(at), len, listed));
        }
        if is_inner {
            self.advance(cx);
        }
    }

    /// Begins the literal whose name is the node `at`.
    pub fn begin_struct(&mut self, cx: &mut Context, operands: &mut Operands, at: u32, is_inner: bool) {
        let mut record = struct_named(cx, at);
        let start = if is_inner {
            let target = self.innermost().next;
            if record != target.shape && ![record, target.shape].contains(&ERROR) {
                let [wanted, found] = [target.shape, record].map(|shape| cx.outer.spell_shape(shape));
                cx.error(at, format!("expected `{wanted}`, found `{found}`"));
                record = ERROR;
            }
            Target { shape: record, ..target }
        } else {
            Target { room: temporary::make_room(cx, at, record), offset: 0, shape: record }
        };
        if record == ERROR {
            operands.note_error();
        }
        self.push(start, 0, is_inner);
    }

    pub fn name_field(&mut self, cx: &mut Context, at: u32) {
        let start = self.innermost().start;
        let found = if start.shape == ERROR { None } else { field::find(cx, start.shape, at) };
        self.named.extend(found.map(|(place, _)| (place, at)));
        let (offset, shape) = found.map_or((0, ERROR), |(_, field)| (field.offset, field.shape));
        self.innermost().next = Target { offset: start.offset.wrapping_add(offset), shape, ..start };
    }

    pub fn end_struct(&mut self, cx: &mut Context, operands: &mut Operands, at: u32) {
        let Open { start, first_named, is_inner, .. } = self.open.pop().expect("a literal is open");
        if start.shape != ERROR {
            zero_unnamed(cx, start, &mut self.named[first_named..]);
        }
        self.named.truncate(first_named);
        if is_inner {
            self.advance(cx);
        } else if start.shape == ERROR {
            operands.push_error(at);
        } else {
            operands.push(at, temporary::operand(cx, start.room, start.shape));
        }
    }

    /// Pops the value of the next part.
    pub fn store_part(&mut self, cx: &mut Context, operands: &mut Operands) {
        let Target { room, offset, shape } = self.innermost().next;
        match Type::of(cx.shapes(), shape, false) {
            Type::Scalar(ty) => {
                let (value, base) = (operands.pop_as(cx, ty), cx.builder.array_address(room));
                cx.builder.store_at(base, offset, ty.machine(), value);
            }
            ty @ Type::Struct { .. } => {
                let base = cx.builder.array_address(room);
                let address = cx.builder.offset(base, offset);
                place::assign_struct(cx, operands, ty, address);
            }
            _ => {
                let found = operands.top();
                if !found.is_error() {
                    let help = match found.ty.is_sequence() {
                        true => "arrays are not copied; list the elements, as in `[a[0], a[1]]`",
                        false => "each array has brackets of its own, as in `[[1, 2], [3, 4]]`",
                    };
                    cx.error_with_help(found.node, NOT_A_LIST, Some(help));
                }
                operands.pop_fitted(cx, Type::ERROR);
                // The rest of a flat list would only repeat the error.
                let open = self.innermost();
                (open.start.shape, open.next.shape) = (ERROR, ERROR);
            }
        }
        self.advance(cx);
    }

    /// Elements beyond a list's length all go where its last does.
    fn advance(&mut self, cx: &Context) {
        let open = self.innermost();
        open.listed += 1;
        if open.listed < open.len {
            open.next.offset = open.next.offset.wrapping_add(cx.shapes().size(open.next.shape));
        }
    }
}

/// Clears each run of fields that the literal at `start` has left out, and refuses any that it has `named` twice.
fn zero_unnamed(cx: &mut Context, start: Target, named: &mut [(u32, u32)]) {
    let (record, mut next) = (&cx.shapes()[start.shape], 0);
    let offset_of = |place: u32| record.fields().get(place as usize).map_or(record.size, |field| field.offset);
    named.sort_unstable();
    for &(place, at) in named.iter().chain([&(record.fields().len() as u32, 0)]) {
        if place < next {
            cx.error_with_help(at, format!("the field `{}` is given twice", cx.text(at)), Some("remove one of them"));
        } else if place > next {
            let base = cx.builder.array_address(start.room);
            let first = cx.builder.offset(base, start.offset.wrapping_add(offset_of(next)));
            cx.builder.zero(first, offset_of(place) - offset_of(next));
        }
        next = place + 1;
    }
}

/// The struct that the node `at` names, or else the error type's shape.
fn struct_named(cx: &mut Context, at: u32) -> ShapeId {
    let shape = cx.outer.top_level.shape_of_value(cx.file, cx.nodes[at as usize].token(), cx.problems);
    if shape != ERROR && shape.scalar().is_some() {
        let help = format!("a conversion is written `x as {}`", cx.text(at));
        cx.error_with_help(at, format!("`{}` is not a struct", cx.text(at)), Some(help));
        return ERROR;
    }
    shape
}

/// Reports the list at the node `at`, where a `wanted` should be.
#[cold]
pub fn refuse_list(cx: &mut Context, at: u32, wanted: Type) {
    if !wanted.is_error() {
        cx.report(misplaced_list(cx.outer, cx.span(at), wanted));
    }
}

#[cold]
pub fn misplaced_list(outer: Outer, list: Span, wanted: Type) -> Problem {
    let help = match (wanted.record(), wanted.element().unwrap_or(wanted.scalar().shape())) {
        (Some(record), _) => format!("a struct is written `{} {{ field: value }}`", outer.spell_shape(record)),
        (None, element) => format!("give the length in the type, as in `[{}; 3]`", outer.spell_shape(element)),
    };
    Problem::new(list, "a list of elements initialises an array").with_help(help)
}

#[cold]
pub fn wrong_count(list: Span, len: u32, listed: u32) -> Problem {
    let elements = if len == 1 { "element" } else { "elements" };
    Problem::new(list, format!("the array has {len} {elements}, but its initialiser lists {listed}"))
        .with_help("list every element, or change the length")
}
