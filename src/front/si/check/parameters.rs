//! What a function's parameters stand for in its body.

use super::context::Context;
use super::operand::SliceVariables;
use super::scopes::{Local, Scopes};
use super::types::Type;
use crate::front::si::syntax::{Kind, Token};
use crate::ir::{FunctionId, Parameter, ParameterKind, id};

/// Names the variables that the builder has made for the parameters of `function`, whose types are `types`. A struct
/// that comes in pieces is left for [`gather_pieces`], and the result says whether there is one.
#[inline]
pub fn bind(cx: &mut Context, scopes: &mut Scopes, function: FunctionId, types: &[Type]) -> bool {
    let lowered = cx.outer.module.parameters_of(function);
    let mut taken = u32::from(matches!(lowered.first(), Some(Parameter { kind: ParameterKind::Result(_), .. })));
    let mut has_pieces = false;
    for &ty in types {
        let parameter = lowered[taken as usize];
        let mut next_variable = || {
            taken += 1;
            id(taken - 1)
        };
        let local = match ty {
            Type::ERROR => {
                next_variable();
                Local::Error
            }
            Type::Scalar(ty) => Local::Scalar { ty, variable: next_variable() },
            Type::Array { element, writable, len } => {
                Local::ArrayParameter { element, writable, len, address: next_variable() }
            }
            Type::Slice { element, writable } => {
                let variables = SliceVariables::new(|_| next_variable());
                Local::Slice { element, writable, variables, is_allocated: false }
            }
            Type::Struct { .. } if matches!(parameter.kind, ParameterKind::Piece { .. }) => {
                taken += lowered[taken as usize..].iter().take_while(|it| it.name == parameter.name).count() as u32;
                has_pieces = true;
                continue;
            }
            Type::Struct { record, .. } => Local::StructParameter { record, writable: true, address: next_variable() },
            Type::Reference { record, writable } => {
                Local::StructParameter { record, writable, address: next_variable() }
            }
        };
        scopes.bind(cx, name_of(&parameter), local);
    }
    has_pieces
}

/// Makes a local of each struct that comes in pieces. Later regions import it like any other.
pub fn gather_pieces(cx: &mut Context, scopes: &mut Scopes, function: FunctionId) {
    let (module, mut gathered) = (cx.outer.module, None);
    for (variable, parameter) in (0..).map(id).zip(module.parameters_of(function)) {
        let ParameterKind::Piece { record, piece } = parameter.kind else { continue };
        let room = gathered.filter(|_| piece.first > 0).unwrap_or_else(|| {
            let room = cx.builder.declare_array(module.shapes.size(record));
            scopes.bind(cx, name_of(parameter), Local::Struct { record, room });
            room
        });
        let (value, address) = (cx.builder.load(variable, piece.ty), cx.builder.array_address(room));
        cx.builder.store_piece(module, address, record, piece, value);
        gathered = Some(room);
    }
    cx.builder.release_temporary_arrays();
}

fn name_of(parameter: &Parameter) -> Token {
    Token::new(Kind::Name, parameter.name.span().start, parameter.name.span().len as usize)
}
