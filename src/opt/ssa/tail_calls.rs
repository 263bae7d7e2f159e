//! `tail-calls`: marks a call whose result is returned at once, so that a target can make it a jump.

use crate::ir::{Function, Inst, Module, Op, Type, index};

pub fn run(function: &mut Function, module: &Module) {
    if function.may_lend_own_array(module) {
        return;
    }
    for at in 0..function.layout.len() {
        let (block, exit) = (function.blocks[function.layout[at]], function.terminator(function.layout[at]));
        if !matches!(exit.op, Op::Return | Op::ReturnVoid) {
            continue;
        }
        let Some(value) = block.values().rev().skip(1).find(|&value| function.insts[value].op != Op::Nop) else {
            continue;
        };
        let call = function.insts[value];
        let is_returned = if exit.op == Op::Return { exit.operand() == value } else { call.ty == Type::Void };
        if call.op == Op::Call && is_returned && !function.may_pass_own_array(call) {
            function.insts[block.terminator()] = call.with_op(Op::TailCall).with_type(Type::Void);
            function.insts[value] = Inst::NOP;
            if let Some(&position) = function.positions.get(index(value)) {
                function.positions[index(block.terminator())] = position;
            }
            function.form.leave_lowered();
        }
    }
}
