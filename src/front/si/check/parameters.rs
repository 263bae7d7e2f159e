//! What a function's parameters stand for in its body.

use super::context::Context;
use super::operand::SliceVariables;
use super::scopes::{Local, Scopes};
use super::temporary;
use super::types::Type;
use crate::front::si::syntax::{Kind, Token};
use crate::ir::{FunctionId, Inst, Parameter, ParameterKind, Shapes, id};

/// Whether `parameter` is, or is a piece of, a struct that [`gather`] makes a local of.
pub fn is_gathered(shapes: &Shapes, parameter: &Parameter) -> bool {
    match parameter.kind {
        ParameterKind::Copy(record) | ParameterKind::OnStack(record) => temporary::suits_registers(shapes, record),
        kind => matches!(kind, ParameterKind::Piece { .. }),
    }
}

/// Names the variables that the builder has made for the parameters of `function`, whose types are `types`. It says
/// whether it has left any for [`gather`].
#[inline]
pub fn bind(cx: &mut Context, scopes: &mut Scopes, function: FunctionId, types: &[Type]) -> bool {
    let lowered = cx.outer.module.parameters_of(function);
    let mut taken = u32::from(matches!(lowered.first(), Some(Parameter { kind: ParameterKind::Result(_), .. })));
    let mut has_left_any = false;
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
            Type::Struct { .. } if is_gathered(cx.shapes(), &parameter) => {
                taken += lowered[taken as usize..].iter().take_while(|it| it.name == parameter.name).count() as u32;
                has_left_any = true;
                continue;
            }
            Type::Struct { record, .. } => Local::StructParameter { record, writable: true, address: next_variable() },
            Type::Reference { record, writable } => {
                Local::StructParameter { record, writable, address: next_variable() }
            }
        };
        scopes.bind(cx, name_of(&parameter), local);
    }
    has_left_any
}

/// Makes a local of each small struct. Later regions import it like any other.
pub fn gather(cx: &mut Context, scopes: &mut Scopes, function: FunctionId) {
    let (module, mut gathered) = (cx.outer.module, None);
    let parameters = (0..).map(id).zip(module.parameters_of(function));
    for (variable, parameter) in parameters.filter(|(_, parameter)| is_gathered(&module.shapes, parameter)) {
        let record = parameter.shape();
        let room = gathered.filter(|_| !parameter.kind.begins_source_parameter()).unwrap_or_else(|| {
            let room = cx.builder.declare_array(module.shapes.size(record));
            scopes.bind(cx, name_of(parameter), Local::Struct { record, room });
            room
        });
        let (value, address) = (cx.builder.load(variable, parameter.ty), cx.builder.array_address(room));
        match parameter.kind {
            ParameterKind::Piece { piece, .. } => cx.builder.store_piece(module, address, record, piece, value),
            _ => _ = cx.builder.add(Inst::copy(address, value, record)),
        }
        gathered = Some(room);
    }
    cx.builder.release_temporary_arrays();
}

fn name_of(parameter: &Parameter) -> Token {
    Token::new(Kind::Name, parameter.name.span().start, parameter.name.span().len as usize)
}
