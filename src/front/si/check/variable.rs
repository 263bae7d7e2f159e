//! Reading and assigning what a name stands for.

use super::context::{CONSTANT_RULE, Context};
use super::literal::is_named_float;
use super::operand::{Class, Operand};
use super::operands::Operands;
use super::place::{self, ARRAY_HELP};
use super::scopes::{Local, Scopes};
use super::top_level::Meaning;
use super::types::{Scalar, Type};
use crate::front::name_table::Key;
use crate::front::si::syntax::{Role, Token};
use crate::ir::{self, Builder, Inst, Op};
use crate::support::suggestion::suggestion;

/// `None` if its declaration had an error.
#[inline(always)]
pub fn load_local(builder: &mut Builder, local: &Local) -> Option<Operand> {
    Some(match *local {
        Local::Scalar { ty, variable } | Local::Counter { ty, variable } => {
            Operand::scalar(ty, builder.load(variable, ty.machine()))
        }
        Local::Slice { element, writable, variables, .. } => variables.load(builder, Type::Slice { element, writable }),
        Local::ArrayParameter { element, writable, len, address } => {
            let address = builder.load(address, ir::Type::Ptr);
            Operand::at(builder, Type::Array { element, writable, len }, address)
        }
        Local::StructParameter { record, writable, address } => {
            let address = builder.load(address, ir::Type::Ptr);
            Operand::record(builder, Type::Struct { record, writable }, address)
        }
        Local::Array { element, len, room } => {
            let address = builder.array_address(room);
            Operand::at(builder, Type::Array { element, writable: true, len }, address)
        }
        Local::Struct { record, room } => {
            let address = builder.array_address(room);
            Operand::record(builder, Type::Struct { record, writable: true }, address)
        }
        Local::Error => return None,
    })
}

/// `None` if its declaration had an error.
#[inline]
pub fn load_top_level(builder: &mut Builder, meaning: &Meaning) -> Option<Operand> {
    Some(match *meaning {
        Meaning::Constant { ty, bits } => Operand::scalar(ty, builder.constant(ty.machine(), bits)),
        Meaning::Global { id, ty } => Operand::scalar(ty, builder.add(Inst::read(Op::LoadGlobal, ty.machine(), id))),
        Meaning::Table { id, ty, len } => {
            Operand::with_known_length(builder, ty, Inst::read(Op::GlobalAddress, ir::Type::Ptr, id), len)
        }
        Meaning::Struct { id, record, writable } => {
            let address = builder.add(Inst::read(Op::GlobalAddress, ir::Type::Ptr, id));
            Operand::record(builder, Type::Struct { record, writable }, address)
        }
        Meaning::String { id, len } => Operand::with_known_length(builder, Type::STRING, Inst::string_address(id), len),
        Meaning::Error => return None,
        Meaning::Pending(_) => unreachable!("bodies are lowered after every declaration"),
    })
}

#[inline(never)]
pub(super) fn read(cx: &mut Context, operands: &mut Operands, scopes: &mut Scopes, at: u32, name: Token) {
    let key = Key::at(cx.file, name);
    let operand = match scopes.resolve(cx.builder, &cx.outer, key) {
        Some(local) if cx.in_constant && !matches!(local, Local::Error) => not_constant(cx, at),
        Some(local) => load_local(cx.builder, &local),
        None => return read_top_level(cx, operands, scopes, at, key),
    };
    match operand {
        Some(operand) => operands.push(at, operand),
        None => operands.push_error(at),
    }
}

#[inline(never)]
fn read_top_level(cx: &mut Context, operands: &mut Operands, scopes: &Scopes, at: u32, key: Key) {
    let top_level = cx.outer.top_level;
    let operand = match top_level.values.get(key) {
        Some(meaning) if cx.in_constant && !meaning.is_constant() => not_constant(cx, at),
        Some(meaning) => load_top_level(cx.builder, meaning),
        None if is_named_float(cx.file, cx.nodes[at as usize].token()) => {
            return operands.push_literal(cx, at, Class::FloatLiteral);
        }
        None => match top_level.functions.get(key) {
            Some(callee) if top_level.is_runtime => {
                Some(Operand::scalar(Scalar::Ulong, cx.builder.add(Inst::function_address(callee.function))))
            }
            _ => {
                unknown_variable(cx, scopes, at, key);
                None
            }
        },
    };
    match operand {
        Some(operand) => operands.push(at, operand),
        None => operands.push_error(at),
    }
}

#[inline(never)]
pub(super) fn assign(cx: &mut Context, operands: &mut Operands, scopes: &mut Scopes, at: u32, name: Token) {
    const ARRAY: (&str, &str) = ("an array", ARRAY_HELP);
    const COPY: &str = "copy its elements to an array declared with `let`, and assign those";
    let key = Key::at(cx.file, name);
    let refusal = match scopes.resolve_target(cx.builder, &cx.outer, key) {
        Some(Local::Scalar { ty, variable }) => {
            let value = operands.pop_as(cx, ty);
            return cx.builder.store(value, variable);
        }
        Some(local @ (Local::Struct { .. } | Local::StructParameter { writable: true, .. })) => {
            let target = load_local(cx.builder, &local).expect("it has no error");
            return place::assign_struct(cx, operands, target.ty, target.value);
        }
        Some(Local::StructParameter { .. }) => {
            Some(("a read-only reference", "assign to a copy made with `let`, or leave the `const` out of its type"))
        }
        Some(Local::Slice { is_allocated: true, .. }) => Some(ARRAY),
        Some(Local::Counter { .. }) => Some(("the counter of a `for` loop", "use a `while` loop for other steps")),
        Some(Local::Slice { .. }) => Some(("a slice", "declare a new one with `let`")),
        Some(Local::ArrayParameter { writable: false, .. }) => Some(("a read-only array", COPY)),
        Some(Local::ArrayParameter { .. } | Local::Array { .. }) => Some(ARRAY),
        Some(Local::Error) => None,
        None => match cx.outer.top_level.values.get(key) {
            Some(&Meaning::Global { id, ty }) => {
                let value = operands.pop_as(cx, ty);
                cx.builder.add(Inst::write(Op::StoreGlobal, value, id));
                return;
            }
            Some(meaning @ Meaning::Struct { writable: true, .. }) => {
                let target = load_top_level(cx.builder, meaning).expect("it has no error");
                return place::assign_struct(cx, operands, target.ty, target.value);
            }
            Some(Meaning::Table { ty, .. }) if ty.is_writable() => Some(ARRAY),
            Some(Meaning::Table { ty: Type::Array { .. }, .. }) => Some(("a read-only array", COPY)),
            Some(Meaning::Table { .. } | Meaning::String { .. }) => Some(("a constant", COPY)),
            Some(Meaning::Error) => None,
            Some(_) => Some(("a constant", "declare it with `let` to make it a variable")),
            None => {
                unknown_variable(cx, scopes, at, key);
                None
            }
        },
    };
    if let Some((what, help)) = refusal {
        cx.error_with_help(at, format!("cannot assign to `{}`: it is {what}", cx.text(at)), Some(help));
    }
    operands.pop_fitted(cx, Type::ERROR);
}

#[cold]
fn not_constant(cx: &mut Context, at: u32) -> Option<Operand> {
    cx.error_with_help(at, format!("`{}` is not a scalar or struct constant", cx.text(at)), Some(CONSTANT_RULE));
    None
}

#[cold]
fn unknown_variable(cx: &mut Context, scopes: &Scopes, at: u32, key: Key) {
    let (text, top_level) = (cx.text(at), cx.outer.top_level);
    let help = if cx.has_enough_problems() {
        None
    } else if top_level.functions.get(key).is_some() {
        let mend = if cx.in_constant { CONSTANT_RULE.to_owned() } else { format!("call it with `{text}(...)`") };
        Some(format!("`{text}` is a function; {mend}"))
    } else if top_level.structs.names.get(key).is_some() {
        Some(format!("`{text}` is a struct; a literal is `{text} {{ field: value }}`, in parentheses after `case`"))
    } else if matches!(text.as_str(), "INFINITY" | "Infinity" | "Inf" | "NAN" | "NaN") {
        Some("the literals are `inf` and `nan`".into())
    } else {
        let variables = scopes.candidates().chain(top_level.values.candidates());
        let is_in_signature = cx.nodes.last().is_some_and(|last| last.role == Role::ArrayType);
        let rule = "this length may use only top-level constants; a parameter of any length is a slice, as in `[int]`";
        suggestion(&text, variables.chain(["true", "false"].map(String::from))).or(is_in_signature.then(|| rule.into()))
    };
    cx.error_with_help(at, format!("unknown variable `{text}`"), help);
}
