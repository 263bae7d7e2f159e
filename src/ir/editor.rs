//! Collects a pass's changes to a function, then rebuilds it in one linear copy.
//!
//! A pass changes instructions in place, and appends new ones to the arena. A new constant needs no place. Any other
//! new instruction is inserted before an old one, or belongs to a new block.
//!
//! A commit leaves the *normal form*: every block is reachable and comes after its dominators, block ids count up
//! through the layout, constants follow the parameters in the entry, and a phi's inputs are in the order of its
//! block's predecessors.

use la_arena::Arena;

use super::{Block, BlockId, BlockKind, Case, Cfg, Function, Inst, Op, PhiInput, Table, Value, id, index};

const GONE: u32 = u32::MAX;

#[derive(Default)]
pub struct Editor {
    /// What stands for each value; the value itself unless it is replaced. It grows on demand.
    replacements: Vec<Value>,
    /// An anchor, whether the newcomer is no phi, and the newcomer. Sorted, that is the order to write them in.
    insertions: Vec<(Value, bool, Value)>,
    /// Blocks to move or add, each after the last instruction before this index in the old order.
    placed_blocks: Vec<(u32, BlockId)>,
    /// Blocks that become part of the block before them in the layout.
    merged_blocks: Vec<BlockId>,
    /// Counts commits, so that an analysis can tell whether it is stale.
    pub generation: u64,

    order: Vec<BlockId>,
    block_numbers: Table<Block, u32>,
    value_numbers: Table<Inst, u32>,
    is_merged: Table<Block, bool>,
    copy: Copy,
    cfg: Cfg,
}

/// The arenas that a commit fills, and then exchanges with the function's.
#[derive(Default)]
struct Copy {
    insts: Arena<Inst>,
    blocks: Arena<Block>,
    arguments: Vec<Value>,
    phi_inputs: Vec<PhiInput>,
    cases: Vec<Case>,
    positions: Vec<u32>,
    phis: Vec<(Value, BlockId)>,
}

impl Editor {
    /// Forgets what a failed compile left behind.
    pub fn clear(&mut self) {
        self.replacements.clear();
        self.insertions.clear();
        self.placed_blocks.clear();
        self.merged_blocks.clear();
        self.generation += 1;
    }

    pub fn has_changes(&self) -> bool {
        self.replacements.len() + self.insertions.len() + self.placed_blocks.len() + self.merged_blocks.len() > 0
    }

    /// Adds `inst` just before `anchor`, which is an instruction of a block, after any added there earlier.
    #[inline]
    pub fn insert(&mut self, function: &mut Function, anchor: Value, inst: Inst) -> Value {
        let value = function.append(anchor, inst);
        self.insertions.push((anchor, inst.op != Op::Phi, value));
        value
    }

    /// Makes a block of the instructions from `start` to the arena's end, to follow `after` in the layout.
    pub fn add_block(&mut self, function: &mut Function, start: usize, after: BlockId) -> BlockId {
        let block = Block { start: start as u32, end: function.insts.len() as u32, kind: BlockKind::Other };
        let block = function.blocks.alloc(block);
        self.place(function.blocks[after].end, block);
        block
    }

    /// Lays a new block out after the old block that ends at or last before `end`, and after any placed there earlier.
    pub fn place(&mut self, end: u32, block: BlockId) {
        self.placed_blocks.push((end, block));
    }

    /// `block` is only entered by the jump that ends the block before it in the layout, and has no phi.
    pub fn merge(&mut self, block: BlockId) {
        self.merged_blocks.push(block);
    }

    /// Removes `old`, and makes its users use `new`.
    #[inline]
    pub fn replace(&mut self, function: &mut Function, old: Value, new: Value) {
        if self.replacements.len() <= index(old) {
            self.replacements.extend((self.replacements.len() as u32..function.insts.len() as u32).map(id::<Inst>));
        }
        self.replacements[index(old)] = new;
        function.insts[old] = Inst::NOP;
    }

    /// What stands for `value` now.
    #[inline]
    pub fn resolve(&mut self, value: Value) -> Value {
        let step = |replacements: &[Value], value| replacements.get(index(value)).copied().unwrap_or(value);
        let mut current = step(&self.replacements, value);
        let mut previous = value;
        loop {
            let next = step(&self.replacements, current);
            if next == current {
                return current;
            }
            self.replacements[index(previous)] = next;
            (previous, current) = (current, next);
        }
    }

    /// Brings the operands of `user` up to date.
    #[inline]
    pub fn resolve_operands(&mut self, function: &mut Function, user: Value) {
        if !self.replacements.is_empty() {
            function.map_operands(user, |operand| self.resolve(operand));
        }
    }

    pub fn normalise(&mut self, function: &mut Function) {
        if !function.is_normal {
            self.commit(function);
        }
    }

    pub fn commit_if_changed(&mut self, function: &mut Function) {
        if self.has_changes() {
            self.commit(function);
        }
    }

    /// A commit of changes that leave every block and edge as it is, so that the analyses of them still hold.
    pub fn commit_instructions(&mut self, function: &mut Function) {
        let generation = self.generation;
        self.commit(function);
        self.generation = generation;
    }

    pub fn commit(&mut self, function: &mut Function) {
        self.order_blocks(function);
        self.copy_instructions(function);
        self.renumber_operands(function);
        let copy = &mut self.copy;
        std::mem::swap(&mut function.insts, &mut copy.insts);
        std::mem::swap(&mut function.blocks, &mut copy.blocks);
        std::mem::swap(&mut function.arguments, &mut copy.arguments);
        std::mem::swap(&mut function.phi_inputs, &mut copy.phi_inputs);
        std::mem::swap(&mut function.cases, &mut copy.cases);
        std::mem::swap(&mut function.positions, &mut copy.positions);
        function.layout.clear();
        function.layout.extend((0..function.blocks.len() as u32).map(id::<Block>));
        (function.as_lowered, function.is_normal) = (false, true);
        self.clear();
    }

    /// Fills `order` with the reachable blocks, and numbers them.
    fn order_blocks(&mut self, function: &Function) {
        self.order.clear();
        self.placed_blocks.sort_unstable();
        let mut placed = self.placed_blocks.iter().peekable();
        for &block in &function.layout {
            while let Some(&(_, new)) = placed.next_if(|(end, _)| *end <= function.blocks[block].start) {
                self.order.push(new);
            }
            self.order.push(block);
        }
        self.order.extend(placed.map(|&(_, block)| block));
        self.is_merged.reset(function.blocks.len(), false);
        self.merged_blocks.iter().for_each(|&block| self.is_merged[block] = true);
        if !self.keep_reachable(function) {
            self.cfg.walk(function);
            self.order.clone_from(&self.cfg.order);
            self.is_merged.fill(false);
        }
        self.block_numbers.reset(function.blocks.len(), GONE);
        let mut count = 0;
        for &block in &self.order {
            count += u32::from(!self.is_merged[block]);
            self.block_numbers[block] = count - 1;
        }
    }

    /// Fails if a block is only entered from later ones, which no layout of structured code has.
    fn keep_reachable(&mut self, function: &Function) -> bool {
        const REACHED: u32 = 1;
        const PASSED_OVER: u32 = 2;
        let marks = &mut self.block_numbers;
        marks.reset(function.blocks.len(), 0);
        marks[Function::ENTRY] = REACHED;
        let mut is_in_order = true;
        self.order.retain(|&block| {
            if marks[block] != REACHED {
                marks[block] = PASSED_OVER;
                return false;
            }
            function.for_each_successor(block, |next| {
                is_in_order &= std::mem::replace(&mut marks[next], REACHED) != PASSED_OVER
            });
            true
        });
        is_in_order
    }

    /// Copies the instructions in their new order, still with their old operands.
    fn copy_instructions(&mut self, function: &Function) {
        let Editor { copy, value_numbers, insertions, order, is_merged, .. } = self;
        copy.insts.clear();
        copy.blocks.clear();
        copy.positions.clear();
        copy.phis.clear();
        value_numbers.reset(function.insts.len(), GONE);
        insertions.sort_unstable();
        let mut write = |copy: &mut Copy, value: Value| {
            value_numbers[value] = index(copy.insts.alloc(function.insts[value])) as u32;
            copy.positions.extend(function.positions.get(index(value)));
        };
        for first in [Op::Param, Op::Const] {
            function.insts.iter().filter(|(_, inst)| inst.op == first).for_each(|(value, _)| write(copy, value));
        }
        let stays = |value: Value| !function.insts[value].op.is_among(&[Op::Nop, Op::Param, Op::Const]);
        let (mut next, mut start, mut kind, mut head) = (0, 0, BlockKind::Entry, Function::ENTRY);
        for (at, &block) in order.iter().enumerate() {
            let old = function.blocks[block];
            if !is_merged[block] {
                (kind, head) = (old.kind, block);
            }
            let is_before = |&(anchor, ..): &(Value, bool, Value)| index(anchor) < old.start as usize;
            if insertions.get(next).is_some_and(is_before) || !insertions[..next].last().is_none_or(is_before) {
                next = insertions.partition_point(is_before);
            }
            let continues = order.get(at + 1).is_some_and(|&following| is_merged[following]);
            for value in old.values() {
                while let Some(&(_, _, new)) = insertions.get(next).filter(|insertion| insertion.0 == value) {
                    next += 1;
                    if stays(new) {
                        copy.note_phi(function.insts[new].op, head);
                        write(copy, new);
                    }
                }
                if stays(value) && !(continues && value == old.terminator()) {
                    copy.note_phi(function.insts[value].op, head);
                    write(copy, value);
                }
            }
            if !continues {
                let end = copy.insts.len() as u32;
                copy.blocks.alloc(Block { start: std::mem::replace(&mut start, end), end, kind });
            }
        }
    }

    fn renumber_operands(&mut self, function: &Function) {
        for value in (0..self.replacements.len() as u32).map(id) {
            if self.replacements[index(value)] != value {
                let new = self.resolve(value);
                self.value_numbers[value] = self.value_numbers[new];
            }
        }
        let Editor { copy, value_numbers, block_numbers, .. } = self;
        let new_value = |value: Value| id(value_numbers[value]);
        let new_block = |block: BlockId| id(block_numbers[block]);
        copy.arguments.clear();
        copy.cases.clear();
        for inst in copy.insts.values_mut() {
            for position in 0..inst.op.value_count() {
                inst.set_value(position, new_value(inst.value(position)));
            }
            match inst.op {
                Op::Jump => *inst = Inst::jump(new_block(inst.target())),
                Op::Branch => {
                    *inst = Inst::branch(inst.value(0), new_block(inst.target()), new_block(inst.other_target()))
                }
                Op::Switch => {
                    let run = std::mem::replace(&mut inst.args[1], copy.cases.len() as u32) as usize;
                    let cases = &function.cases[run..][..inst.args[2] as usize];
                    copy.cases.extend(cases.iter().map(|case| Case { target: new_block(case.target), ..*case }));
                }
                Op::Call | Op::Syscall | Op::TailCall => {
                    let arguments = &function.arguments[inst.run()];
                    inst.args[1] = copy.arguments.len() as u32;
                    copy.arguments.extend(arguments.iter().map(|&argument| new_value(argument)));
                }
                _ => {}
            }
        }
        copy.phi_inputs.clear();
        for &(phi, block) in &copy.phis {
            let start = copy.phi_inputs.len();
            // A pass that takes an edge out of a switch also takes its inputs away.
            let has_edge = |from: BlockId| match function.terminator(from) {
                jump @ Inst { op: Op::Jump, .. } => jump.target() == block,
                branch @ Inst { op: Op::Branch, .. } => branch.target() == block || branch.other_target() == block,
                other => other.op == Op::Switch,
            };
            let inputs = function.phi_inputs[copy.insts[phi].run()].iter();
            let inputs = inputs.filter(|input| block_numbers[input.from] != GONE && has_edge(input.from));
            copy.phi_inputs
                .extend(inputs.map(|input| PhiInput { from: new_block(input.from), value: new_value(input.value) }));
            copy.phi_inputs[start..].sort_unstable_by_key(|input| input.from);
            copy.insts[phi] = Inst::pooled(Op::Phi, copy.insts[phi].ty, id::<()>(0), start..copy.phi_inputs.len());
        }
    }
}

impl Copy {
    /// Call it just before the instruction is written.
    #[inline]
    fn note_phi(&mut self, op: Op, block: BlockId) {
        if op == Op::Phi {
            self.phis.push((id(self.insts.len() as u32), block));
        }
    }
}
