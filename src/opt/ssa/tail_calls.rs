//! `tail-calls`: marks a call whose result is returned at once, so that a target can make it a jump.

use crate::ir::{Function, Inst, Op, Type};
use crate::opt::optimizer::{PassContext, Scratch};

pub fn run(_: &mut Scratch, _: &PassContext, function: &mut Function) {
    for at in 0..function.layout.len() {
        let (block, exit) = (function.blocks[function.layout[at]], function.terminator(function.layout[at]));
        if !matches!(exit.op, Op::Return | Op::ReturnVoid) {
            continue;
        }
        let Some(value) = block.values().rev().skip(1).find(|&value| function.insts[value].op != Op::Nop) else {
            continue;
        };
        let call = function.insts[value];
        let is_returned = if exit.op == Op::Return { exit.value(0) == value } else { call.ty == Type::Void };
        if call.op == Op::Call && is_returned && !function.may_pass_own_array(call) {
            function.insts[block.terminator()] = Inst { op: Op::TailCall, ty: Type::Void, ..call };
            function.insts[value] = Inst::NOP;
            if let Some(&position) = function.positions.get(crate::ir::index(value)) {
                function.positions[block.end as usize - 1] = position;
            }
            function.form.leave_lowered();
        }
    }
}
