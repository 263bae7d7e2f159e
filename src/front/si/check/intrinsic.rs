//! The intrinsics. Only the runtime calls these, so their arguments are trusted.

use super::arguments::Arguments;
use super::context::Context;
use super::operand::Operand;
use super::operands::Operands;
use super::types::{Scalar, Type};
use crate::ir::{self, Inst, Op, Value};

/// A system call's number or a function's address, and the arguments.
const RAW_CALL_PARAMETERS: [Type; 7] = [Type::Scalar(Scalar::Long); _];

/// Lowers the call at the node `at`, whose `count` arguments are the newest operands, if it is of an intrinsic.
pub fn call(cx: &mut Context, operands: &mut Operands, arguments: &mut Arguments, at: u32, count: usize) -> bool {
    match (cx.nodes[at as usize].token().text(cx.file), count) {
        (name @ (b"__syscall" | b"__call"), 1..) if count <= RAW_CALL_PARAMETERS.len() => {
            let op = if name == b"__call" { Op::CallAddress } else { Op::Syscall };
            let run = arguments.pass(cx, operands, (&RAW_CALL_PARAMETERS[..count], &[]), None);
            operands.push_result(cx, at, Scalar::Long, Inst::raw_call(op, run));
        }
        (b"__address", 1) => {
            let address = operands.pop_sequence(cx).value;
            operands.push_result(cx, at, Scalar::Ulong, Inst::unary(Op::Convert, ir::Type::U64, address));
        }
        (b"__bits", 1) => {
            let value = operands.pop_as(cx, Scalar::Double);
            operands.push_result(cx, at, Scalar::Ulong, Inst::unary(Op::FloatBits, ir::Type::U64, value));
        }
        (b"__load", 1) => {
            let (address, index) = (pop_address(cx, operands), cx.builder.int(0));
            operands.push_result(cx, at, Scalar::Ulong, Inst::binary(Op::LoadElement, ir::Type::U64, address, index));
        }
        (b"__store", 2) => {
            let (word, address) = (operands.pop_as(cx, Scalar::Ulong), pop_address(cx, operands));
            let store = Inst::ternary(Op::StoreElement, ir::Type::Void, address, cx.builder.int(0), word);
            operands.push_result(cx, at, Scalar::Void, store);
        }
        (b"__zero", 2) => {
            let (bytes, address) = (operands.pop_as(cx, Scalar::Ulong), pop_address(cx, operands));
            operands.push_result(cx, at, Scalar::Void, Inst::binary(Op::Zero, ir::Type::Void, address, bytes));
        }
        // In the runtime, a function's name already stands for its address.
        (b"__function", 1) => {}
        (b"__main", 0) if let Some(main) = cx.outer.module.main => {
            let run = cx.builder.arguments(std::iter::empty());
            operands.push_result(cx, at, Scalar::Int, Inst::call(main, ir::Type::I32, run));
        }
        (b"__unreachable", 0) => {
            let value = cx.builder.terminate(Inst::bare(Op::Unreachable));
            cx.builder.start_unreachable();
            operands.push(at, Operand::scalar(Scalar::Void, value));
        }
        _ => return false,
    }
    true
}

/// The runtime holds an address as a `ulong`.
fn pop_address(cx: &mut Context, operands: &mut Operands) -> Value {
    let number = operands.pop_as(cx, Scalar::Ulong);
    cx.builder.convert(number, ir::Type::U64, ir::Type::Ptr)
}
