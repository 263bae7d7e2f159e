//! Copies a small block in place of a jump to it.

use crate::ir::{BlockId, Editor, Function, Inst, Op, Table, Value, index};

/// The most instructions, removed ones included, in a block that is copied.
pub const LARGEST_BLOCK: u32 = 40;

/// Which blocks may be copied.
#[derive(Default)]
pub struct Copyable {
    /// The index of each value's last user, or no more than its own. It is worked out when it is first needed.
    last_uses: Table<Inst, u32>,
}

impl Copyable {
    /// Forgets what it knew of an earlier function or pass.
    pub fn begin(&mut self) {
        self.last_uses.clear();
    }

    /// Whether `block` is small, and no other block uses its values.
    pub fn can_copy(&mut self, function: &Function, block: BlockId) -> bool {
        let range = function.blocks[block];
        if range.end - range.start > LARGEST_BLOCK {
            return false;
        }
        if self.last_uses.is_empty() {
            self.find_last_uses(function);
        }
        range.values().all(|value| self.last_uses[value] < range.end || function.insts[value].op == Op::Const)
    }

    #[inline(never)]
    fn find_last_uses(&mut self, function: &Function) {
        self.last_uses.reset(function.insts.len(), 0);
        let last_uses = self.last_uses.as_mut_slice();
        for (at, inst) in (0..).zip(function.all_insts()) {
            let (first, second) = inst.operand_pair(at);
            (last_uses[first as usize], last_uses[second as usize]) = (at, at);
            if inst.op.has_more_operands() {
                function.for_each_operand(*inst, |operand| last_uses[index(operand)] = at);
            }
        }
    }
}

/// Puts a copy of `block` before the terminator `jump`, which becomes the copy's own. If that is a switch, the caller
/// must replace it.
pub fn copy_over(editor: &mut Editor, function: &mut Function, jump: Value, block: BlockId) {
    let range = function.blocks[block];
    let mut copies = [jump; LARGEST_BLOCK as usize];
    for (place, value) in range.values().enumerate() {
        let inst = function.with_own_run(function.insts[value]);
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
