//! The half of a commit that deals with instructions: it copies those that stay, in their new order, and renumbers
//! their operands.

use std::ops::Range;

use super::reorder::Reorderer;
use super::{Contents, Function, Inst, Op, PhiInput, Table, Value, by_opcode, id, index};

/// One for each opcode that keeps its place in its block. Parameters and constants go to the start of the entry.
static STAYS: [usize; Op::ALL.len()] = by_opcode!(|op| !matches!(op, Op::Nop | Op::Param | Op::Const) as usize);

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
    /// The old index of each new instruction, and the reverse. Both may be longer than they need be.
    sources: Vec<u32>,
    numbers: Vec<u32>,
    /// How many new instructions there are, and how many of those are parameters and constants.
    count: usize,
    leading_count: usize,
    /// What is filled, and then exchanged with the function's own.
    insts: Table<Inst, Inst>,
    arguments: Vec<Value>,
    phi_inputs: Vec<PhiInput>,
    positions: Vec<u32>,
}

/// A branch on whether an instruction stays would be mispredicted. So each is written at the end of `sources`, and the
/// count moves on only if it stays.
impl Rebuilder {
    /// Numbers the parameters, and then the constants. A parameter opens the entry, or has just been appended.
    #[inline(never)]
    pub fn order_leading(&mut self, function: &Function) {
        let insts = function.all_insts();
        self.sources.resize(self.sources.len().max(insts.len() + 4), 0);
        self.numbers.resize(self.numbers.len().max(insts.len()), 0);
        let (sources, mut count) = (&mut self.sources[..], 0);
        let entry = function.blocks[Function::ENTRY];
        let opening = (entry.start..entry.end).take_while(|&at| insts[at as usize].op.is_among(&[Op::Param, Op::Nop]));
        let last_end = function.layout.last().map_or(0, |&last| function.blocks[last].end);
        let appended = last_end.max(entry.end)..insts.len() as u32;
        for at in opening.chain(appended).filter(|&at| insts[at as usize].op == Op::Param) {
            sources[count] = at;
            count += 1;
        }
        // Four at a time need only one test of the bounds.
        let (groups, rest) = insts.as_chunks::<4>();
        for (first, group) in (0..).step_by(4).zip(groups) {
            let places = &mut sources[count..count + 4];
            let mut found = 0;
            for (at, inst) in (first..).zip(group) {
                places[found] = at;
                found += usize::from(inst.op == Op::Const);
            }
            count += found;
        }
        for (at, inst) in (groups.len() as u32 * 4..).zip(rest) {
            sources[count] = at;
            count += usize::from(inst.op == Op::Const);
        }
        self.leading_count = count;
    }

    /// Numbers the other instructions that stay, which lie in `runs`, and bounds the function's blocks anew.
    #[inline(never)]
    pub fn order_rest(&mut self, function: &mut Function, runs: &[Range<u32>], insertions: &[Insertion]) {
        let insts = function.all_insts();
        let (sources, numbers) = (&mut self.sources[..], &mut self.numbers[..insts.len()]);
        let (mut count, mut next) = (self.leading_count, 0);
        let mut keep = |range: Range<u32>| {
            let places = range.start as usize..range.end as usize;
            for ((at, inst), number) in range.zip(&insts[places.clone()]).zip(&mut numbers[places]) {
                (sources[count], *number) = (at, count as u32);
                count += STAYS[inst.op as usize];
            }
        };
        for &Range { start: mut from, end } in runs {
            let is_before = |insertion: &Insertion| insertion.anchor() < from;
            if insertions.get(next).is_some_and(is_before) || !insertions[..next].last().is_none_or(is_before) {
                next = insertions.partition_point(is_before);
            }
            while let Some(insertion) = insertions.get(next).filter(|insertion| insertion.anchor() < end) {
                if from < insertion.anchor() {
                    keep(from..insertion.anchor());
                }
                keep(insertion.inserted()..insertion.inserted() + 1);
                (from, next) = (insertion.anchor(), next + 1);
            }
            keep(from..end);
        }
        self.count = count;
        (0..).zip(&sources[..self.leading_count]).for_each(|(number, &at)| numbers[at as usize] = number);
        let mut start = 0;
        for block in function.blocks.values_mut() {
            (block.start, block.end) = (start, numbers[index(block.terminator())] + 1);
            start = block.end;
        }
    }

    /// Gives `old` the number of `new`.
    #[inline(always)]
    pub fn number_replaced(&mut self, old: Value, new: Value) {
        self.numbers[index(old)] = self.numbers[index(new)];
    }

    /// `reorderer` has renumbered the blocks, if anything has.
    pub fn rebuild(&mut self, function: &mut Function, reorderer: Option<&Reorderer>) {
        let contents = self.copy_instructions(function);
        self.positions.clear();
        if !function.positions.is_empty() {
            self.positions.extend(self.sources[..self.count].iter().map(|&at| function.positions[at as usize]));
        }
        self.phi_inputs.clear();
        if !function.phi_inputs.is_empty() {
            self.copy_phi_inputs(function, reorderer);
        }
        std::mem::swap(&mut function.insts, &mut self.insts);
        std::mem::swap(&mut function.arguments, &mut self.arguments);
        std::mem::swap(&mut function.phi_inputs, &mut self.phi_inputs);
        std::mem::swap(&mut function.positions, &mut self.positions);
        function.form.enter_normal();
        function.form.set_contents(contents);
    }

    #[inline(never)]
    fn copy_instructions(&mut self, function: &Function) -> Contents {
        let Rebuilder { insts, arguments, .. } = self;
        let old = function.all_insts();
        let numbers = &self.numbers[..old.len()];
        let new_value = |value: Value| id(numbers[index(value)]);
        let mut contents = Contents::LEAST;
        // If there is a parameter, one comes first.
        contents.add_op(old[self.sources[0] as usize].op);
        insts.clear();
        arguments.clear();
        insts.extend(self.sources[..self.count].iter().map(|&at| old[at as usize]));
        for inst in &mut insts.as_mut_slice()[self.leading_count..] {
            inst.map_operand_pair(new_value);
            contents.add_op(inst.op);
            if !inst.op.has_more_operands() {
                continue;
            } else if inst.op == Op::Call {
                contents.add_callee(inst.callee());
            }
            if inst.op.has_arguments() {
                let old_arguments = &function.arguments[inst.run()];
                *inst = inst.with_run_at(arguments.len());
                arguments.extend(old_arguments.iter().map(|&argument| new_value(argument)));
            } else {
                inst.map_third_operand(new_value);
            }
        }
        contents
    }

    /// It drops the inputs of edges that are gone.
    #[inline(never)]
    fn copy_phi_inputs(&mut self, function: &mut Function, reorderer: Option<&Reorderer>) {
        let Rebuilder { phi_inputs, numbers, .. } = self;
        let insts = self.insts.as_mut_slice();
        for block in (0..function.blocks.len() as u32).map(id) {
            let first = function.blocks[block].start as usize;
            let mut at = first;
            while insts[at].op == Op::Phi {
                let (start, old) = (phi_inputs.len(), &function.phi_inputs[insts[at].run()]);
                let renumbered = |from, value| PhiInput { from, value: id(numbers[index::<Inst>(value)]) };
                if let Some(reorderer) = reorderer {
                    for input in old {
                        if let Some(from) = reorderer.source_of_edge(&function.blocks, insts, input.from, block) {
                            phi_inputs.push(renumbered(from, input.value));
                        }
                    }
                    if !phi_inputs[start..].is_sorted_by_key(|input| input.from) {
                        phi_inputs[start..].sort_unstable_by_key(|input| input.from);
                    }
                } else {
                    phi_inputs.extend(old.iter().map(|input| renumbered(input.from, input.value)));
                }
                insts[at] = insts[at].with_run(start..phi_inputs.len());
                at += 1;
            }
            function.blocks[block].phi_bound = (at - first).try_into().unwrap_or(u16::MAX);
        }
    }
}
