//! Copies a function into normal form, in one linear pass, with the changes that an [`Editor`](super::Editor) holds.

use la_arena::Arena;

use super::{Block, BlockId, BlockKind, Case, Cfg, Function, Inst, Op, PhiInput, Table, Value, id, index};

/// The new number of a block or an instruction that is left out.
const GONE: u32 = u32::MAX;

/// A new instruction, and the old one that it goes before. It packs a key that sorts by anchor, then with phis first,
/// then by age.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Insertion(u64);

impl Insertion {
    const IS_NOT_PHI_SHIFT: u32 = u32::BITS;
    const ANCHOR_SHIFT: u32 = u32::BITS + 1;

    pub fn new(anchor: Value, op: Op, inserted: Value) -> Insertion {
        let (anchor, is_not_phi) = (index(anchor) as u64, u64::from(op != Op::Phi));
        Insertion(anchor << Self::ANCHOR_SHIFT | is_not_phi << Self::IS_NOT_PHI_SHIFT | index(inserted) as u64)
    }

    fn anchor(self) -> u32 {
        (self.0 >> Self::ANCHOR_SHIFT) as u32
    }

    fn inserted(self) -> u32 {
        self.0 as u32
    }
}

#[derive(Default)]
pub struct Rebuilder {
    order: Vec<BlockId>,
    block_numbers: Table<Block, u32>,
    is_merged: Table<Block, bool>,
    cfg: Cfg,
    /// The old index of each new instruction, and the reverse.
    sources: Vec<u32>,
    value_numbers: Vec<u32>,
    /// The old block that each new one begins with.
    heads: Vec<BlockId>,
    /// What is filled, and then exchanged with the function's own.
    insts: Arena<Inst>,
    blocks: Arena<Block>,
    arguments: Vec<Value>,
    phi_inputs: Vec<PhiInput>,
    cases: Vec<Case>,
    positions: Vec<u32>,
}

impl Rebuilder {
    /// Fills `order` with the reachable blocks, and numbers them.
    pub fn order_blocks(&mut self, function: &Function, placed: &[(u32, BlockId)], merged: &[BlockId]) {
        self.order.clear();
        let mut placed = placed.iter().peekable();
        for &block in &function.layout {
            while let Some(&(_, new)) = placed.next_if(|(end, _)| *end <= function.blocks[block].start) {
                self.order.push(new);
            }
            self.order.push(block);
        }
        self.order.extend(placed.map(|&(_, block)| block));
        self.is_merged.reset(function.blocks.len(), false);
        merged.iter().for_each(|&block| self.is_merged[block] = true);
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

    /// Drops unreachable blocks from `order`. It fails if a block is only entered from later ones, which no layout of
    /// structured code has.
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

    /// Numbers the instructions that stay, and bounds the new blocks. A branch on whether one stays would be
    /// mispredicted, so each is written at the end of `sources`, and the count moves on only if it stays.
    pub fn order_instructions(&mut self, function: &Function, insertions: &[Insertion]) {
        let insts = function.all_insts();
        self.sources.resize(self.sources.len().max(insts.len() + 1), 0);
        self.value_numbers.resize(self.value_numbers.len().max(insts.len()), GONE);
        self.blocks.clear();
        self.heads.clear();
        let (sources, numbers, mut count) = (&mut self.sources[..], &mut self.value_numbers[..insts.len()], 0);
        // Parameters come first, and then constants. A parameter opens the entry, or has just been appended.
        let entry = function.blocks[Function::ENTRY];
        let opening = (entry.start..entry.end).take_while(|&at| insts[at as usize].op.is_among(&[Op::Param, Op::Nop]));
        let last_end = function.layout.last().map_or(0, |&last| function.blocks[last].end);
        let appended = last_end.max(entry.end)..insts.len() as u32;
        for at in opening.chain(appended).filter(|&at| insts[at as usize].op == Op::Param) {
            sources[count] = at;
            count += 1;
        }
        for (at, inst) in (0..).zip(insts) {
            sources[count] = at;
            count += usize::from(inst.op == Op::Const);
        }
        let mut keep = |count: &mut usize, range: std::ops::Range<u32>| {
            for (at, inst) in range.clone().zip(&insts[range.start as usize..range.end as usize]) {
                sources[*count] = at;
                *count += usize::from(!inst.op.is_among(&[Op::Nop, Op::Param, Op::Const]));
            }
        };
        let (mut next, mut start) = (0, 0);
        for (at, &block) in self.order.iter().enumerate() {
            let Block { start: mut from, end, .. } = function.blocks[block];
            if !self.is_merged[block] {
                self.heads.push(block);
            }
            let is_before = |insertion: &Insertion| insertion.anchor() < from;
            if insertions.get(next).is_some_and(is_before) || !insertions[..next].last().is_none_or(is_before) {
                next = insertions.partition_point(is_before);
            }
            while let Some(insertion) = insertions.get(next).filter(|insertion| insertion.anchor() < end) {
                keep(&mut count, from..insertion.anchor());
                keep(&mut count, insertion.inserted()..insertion.inserted() + 1);
                (from, next) = (insertion.anchor(), next + 1);
            }
            keep(&mut count, from..end);
            if self.order.get(at + 1).is_some_and(|&following| self.is_merged[following]) {
                // The jump into a merged block goes.
                count -= 1;
            } else {
                let kind = self.heads.last().map_or(BlockKind::Entry, |&head| function.blocks[head].kind);
                self.blocks.alloc(Block::new(std::mem::replace(&mut start, count as u32), count as u32, kind));
            }
        }
        (0..).zip(&sources[..count]).for_each(|(number, &at)| numbers[at as usize] = number);
    }

    /// Gives each replaced value the number of its replacement, which must not be replaced itself.
    pub fn number_replaced(&mut self, replacements: &[Value]) {
        let numbers = &mut self.value_numbers[..];
        replacements.iter().enumerate().for_each(|(old, &new)| numbers[old] = numbers[index(new)]);
    }

    pub fn rebuild(&mut self, function: &mut Function) {
        let count = self.blocks.values().next_back().map_or(0, |last| last.end as usize);
        let (old, sources) = (function.all_insts(), &self.sources[..count]);
        self.insts.clear();
        // Not `extend`: passing each through an `Option` copies it in pieces, which takes twice as long.
        for &at in sources {
            self.insts.alloc(old[at as usize]);
        }
        self.arguments.clear();
        renumber_operands(self.insts.as_mut(), &self.value_numbers, &function.arguments, &mut self.arguments);
        self.positions.clear();
        if !function.positions.is_empty() {
            self.positions.extend(sources.iter().map(|&at| function.positions[at as usize]));
        }
        self.renumber_edges(function);

        std::mem::swap(&mut function.insts, &mut self.insts);
        std::mem::swap(&mut function.blocks, &mut self.blocks);
        std::mem::swap(&mut function.arguments, &mut self.arguments);
        std::mem::swap(&mut function.phi_inputs, &mut self.phi_inputs);
        std::mem::swap(&mut function.cases, &mut self.cases);
        std::mem::swap(&mut function.positions, &mut self.positions);
        function.layout.clear();
        function.layout.extend((0..function.blocks.len() as u32).map(id::<Block>));
        function.form.enter_normal();
    }

    /// Renumbers the blocks that phis and terminators name, and drops the inputs of edges that are gone.
    fn renumber_edges(&mut self, function: &Function) {
        let Rebuilder { insts, phi_inputs, cases, block_numbers, value_numbers, .. } = self;
        let new_block = |block: BlockId| id(block_numbers[block]);
        cases.clear();
        phi_inputs.clear();
        for (block, &head) in self.blocks.values_mut().zip(&self.heads) {
            let inst = &mut insts[block.terminator()];
            match inst.op {
                Op::Jump => *inst = Inst::jump(new_block(inst.target())),
                Op::Branch => {
                    *inst = Inst::branch(inst.condition(), new_block(inst.target()), new_block(inst.other_target()))
                }
                Op::Switch => {
                    let old = &function.cases[inst.run()];
                    *inst = inst.with_run_at(cases.len());
                    cases.extend(old.iter().map(|case| Case { target: new_block(case.target), ..*case }));
                }
                _ => {}
            }
            // A pass that takes an edge out of a switch also takes its inputs away.
            let has_edge = |from: BlockId| {
                let exit = function.terminator(from);
                let goes_there = (exit.target() == head) | ((exit.op == Op::Branch) & (exit.other_target() == head));
                (block_numbers[from] != GONE)
                    & ((goes_there & exit.op.is_among(&[Op::Jump, Op::Branch])) | (exit.op == Op::Switch))
            };
            block.phi_bound = 0;
            for phi in insts.as_mut()[block.start as usize..].iter_mut().take_while(|inst| inst.op == Op::Phi) {
                block.phi_bound = block.phi_bound.saturating_add(1);
                let start = phi_inputs.len();
                for input in function.phi_inputs[phi.run()].iter().filter(|input| has_edge(input.from)) {
                    phi_inputs
                        .push(PhiInput { from: new_block(input.from), value: id(value_numbers[index(input.value)]) });
                }
                if !phi_inputs[start..].is_sorted_by_key(|input| input.from) {
                    phi_inputs[start..].sort_unstable_by_key(|input| input.from);
                }
                *phi = Inst::phi(phi.ty, start..phi_inputs.len());
            }
        }
    }
}

#[inline(never)]
fn renumber_operands(insts: &mut [Inst], numbers: &[u32], old_arguments: &[Value], arguments: &mut Vec<Value>) {
    let new_value = |value: Value| id(numbers[index(value)]);
    for inst in insts {
        inst.map_operand_pair(new_value);
        if !inst.op.has_more_operands() {
            continue;
        }
        if inst.op.has_arguments() {
            let old = &old_arguments[inst.run()];
            *inst = inst.with_run_at(arguments.len());
            arguments.extend(old.iter().map(|&argument| new_value(argument)));
        } else {
            inst.map_third_operand(new_value);
        }
    }
}
