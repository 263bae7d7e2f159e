//! `constant-fold`: evaluates operations on constants and applies safe identities, in place, in one forward walk.
//! The rules are in [`crate::ir::fold`]. In a lowered function only the fold candidates need a look.

use crate::ir::fold::{Folded, fold};
use crate::ir::{Function, Inst, Table, Value, id};

#[derive(Default)]
pub struct Scratch {
    /// Until the walk ends, each of these is an [`Inst::forward`] to the value that replaces it.
    forwarded: Vec<Value>,
}

pub fn run(function: &mut Function, scratch: &mut Scratch) {
    let (forwarded, is_lowered) = (&mut scratch.forwarded, function.form.is_lowered());
    let count = if is_lowered { function.form.fold_candidates().len() } else { function.insts.len() };
    for at in 0..count {
        let value = if is_lowered { function.form.fold_candidates()[at] } else { id(at as u32) };
        if !forwarded.is_empty() {
            function.map_operands(value, follow);
        }
        let inst = function.insts[value];
        match fold(function, inst) {
            Folded::Constant(bits) => {
                function.insts[value] = Inst::constant(inst.ty, bits);
                if inst.op.is_binary() {
                    function.form.note_unused(inst.left());
                    function.form.note_unused(inst.right());
                } else {
                    function.form.note_unused(inst.operand());
                }
            }
            Folded::Operand(operand) => {
                function.form.note_unused(inst.other_operand(operand));
                function.insts[value] = Inst::forward(operand);
                forwarded.push(value);
            }
            Folded::Nothing => {}
        }
    }
    if forwarded.is_empty() {
        return;
    }
    function.form.note_replacements(|value| follow(&function.insts, value));
    if !is_lowered {
        // A phi's input may come after it.
        (0..function.insts.len() as u32).for_each(|user| function.map_operands(id(user), follow));
    }
    forwarded.drain(..).for_each(|value| function.insts[value] = Inst::NOP);
}

#[inline]
fn follow(insts: &Table<Inst, Inst>, value: Value) -> Value {
    insts[value].forwarded().unwrap_or(value)
}
