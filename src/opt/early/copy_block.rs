//! Copies a small block in place of a jump to it.

use crate::ir::{BlockId, Editor, Function, Inst, Op, Table, Value, index};

/// The most instructions, removed ones included, in a block that is copied.
const LARGEST_BLOCK: u32 = 40;

/// Which blocks may be copied.
#[derive(Default)]
pub struct Copyable {
    /// Whether each value is used outside its block. It is worked out when it is first needed.
    escapes: Table<Inst, bool>,
}

impl Copyable {
    /// Forgets what it knew of an earlier function or pass.
    pub fn begin(&mut self) {
        self.escapes.clear();
    }

    /// Whether `block` is small, and no other block uses its values.
    pub fn can_copy(&mut self, function: &Function, block: BlockId) -> bool {
        let range = function.blocks[block];
        if range.end - range.start > LARGEST_BLOCK || function.terminator(block).op == Op::Switch {
            return false;
        }
        if self.escapes.is_empty() {
            self.find_escapes(function);
        }
        range.values().all(|value| !self.escapes[value] || function.insts[value].op == Op::Const)
    }

    fn find_escapes(&mut self, function: &Function) {
        self.escapes.reset(function.insts.len(), false);
        for range in function.layout.iter().map(|&block| function.blocks[block]) {
            for value in range.values() {
                let inst = function.insts[value];
                let (first, second) = inst.operand_pair(range.start);
                if inst.op.has_more_operands() | (first.min(second) < range.start) {
                    function.for_each_operand(inst, |operand| {
                        self.escapes[operand] |= index(operand) < range.start as usize
                    });
                }
            }
        }
    }
}

/// Puts a copy of `block` before the terminator `jump`, which becomes the copy's own.
pub fn copy_over(editor: &mut Editor, function: &mut Function, jump: Value, block: BlockId) {
    let range = function.blocks[block];
    let mut copies = [jump; LARGEST_BLOCK as usize];
    for (place, value) in range.values().enumerate() {
        let mut inst = function.insts[value];
        if inst.op.has_arguments() {
            let start = function.arguments.len();
            function.arguments.extend_from_within(inst.run());
            inst = inst.with_run_at(start);
        }
        copies[place] = match inst.op {
            Op::Nop | Op::Const => value,
            op if op.is_terminator() => {
                function.insts[jump] = inst;
                jump
            }
            _ => editor.insert(function, jump, inst),
        };
        let copy_of =
            |operand: Value| index(operand).checked_sub(range.start as usize).and_then(|at| copies[..place].get(at));
        function.map_operands(copies[place], |_, operand| copy_of(operand).copied().unwrap_or(operand));
        if let Some(&position) = function.positions.get(index(value)) {
            function.positions[index(copies[place])] = position;
        }
    }
}
