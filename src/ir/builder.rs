//! Appends instructions, blocks and variables to a function.

use la_arena::Arena;

use crate::ir::{Block, BlockId, BlockKind, Function, Inst, Op, Type, Value, Variable, VariableId, id, index};
use crate::support::source::Span;

/// Branch targets that are still to be filled in. Each holds the place of the next, so a list owns no memory.
#[derive(Clone, Copy)]
pub struct Exits {
    first: u32,
    last: u32,
}

impl Exits {
    const END: u32 = u32::MAX;

    fn single(branch: Value, argument: usize) -> Exits {
        let place = (index(branch) * 2 + argument - 1) as u32;
        Exits { first: place, last: place }
    }
}

/// Where control goes after a condition.
#[derive(Clone, Copy)]
pub struct Outcomes {
    pub if_true: Exits,
    pub if_false: Exits,
}

/// How much of the frame the open scopes use.
#[derive(Clone, Copy, Default)]
pub struct FrameUse {
    pub variables: u32,
    pub arrays: u32,
}

/// A point that [`Builder::undo`] can go back to.
#[derive(Clone, Copy)]
pub struct Progress {
    insts: u32,
    sequences: u32,
}

#[derive(Default)]
pub struct Builder {
    pub function: Function,
    /// The block being filled; `None` after a terminator.
    pub current: Option<BlockId>,
    pub frame: FrameUse,
    /// The end of the made-up variables of the current statement, which lie above the declared ones.
    temporaries_end: u32,
    /// What one load or store adds to a variable's weight here.
    pub weight: u32,
    /// How many arrays and slices the body has mentioned, other than to take a constant index. Their addresses, lengths
    /// and indices may have several uses, or none.
    pub sequences: u32,
    has_large_arena: bool,
}

impl Builder {
    pub fn begin(&mut self) {
        self.function.clear();
        self.function.form.enter_lowered();
        (self.frame, self.temporaries_end, self.weight) = (FrameUse::default(), 0, 1);
        self.sequences = 0;
        let entry = self.new_block(BlockKind::Entry);
        self.start(entry);
    }

    /// Starts a very long body in a large arena, which an allocator can back with huge pages from the first.
    pub fn expect_text(&mut self, bytes: u32) {
        if bytes >= 2 << 20 && !std::mem::replace(&mut self.has_large_arena, true) {
            self.function.insts = Arena::with_capacity(1 << 19);
        }
    }

    #[inline(always)]
    pub fn progress(&self) -> Progress {
        Progress { insts: self.function.insts.len() as u32, sequences: self.sequences }
    }

    /// Makes no-ops of what an unfinished expression has added to the current block since `progress`.
    pub fn undo(&mut self, progress: Progress) {
        let Some(block) = self.current else { return };
        let Function { insts, blocks, variables, arguments, form, .. } = &mut self.function;
        let first = progress.insts.max(blocks[block].start) as usize;
        for inst in &mut insts.as_mut()[first..] {
            if inst.op == Op::Load {
                let variable = &mut variables[inst.variable()];
                (variable.loads, variable.weight) = (variable.loads - 1, variable.weight - self.weight);
            } else if inst.op == Op::Call {
                arguments.truncate(inst.run().start);
            }
            *inst = Inst::NOP;
        }
        form.drop_fold_candidates_from(id(first as u32));
        self.sequences = progress.sequences;
    }

    /// Appends `inst`, and lists it for the passes if it may fold, test a constant, or use a value that folds.
    #[inline(always)]
    pub fn add(&mut self, inst: Inst) -> Value {
        let Function { insts, form, .. } = &mut self.function;
        let may_change =
            |operand: u32| form.fold_candidates().last().is_some_and(|&last| index(last) >= operand as usize);
        let is_listed = match inst.op {
            Op::Branch | Op::Switch => {
                may_change(inst.args[0])
                    || insts.as_mut().get(inst.args[0] as usize).is_some_and(|it| it.op == Op::Const)
            }
            op if op.is_binary() || op.is_unary() || op.has_more_operands() => true,
            op => inst.args[..op.value_count()].iter().any(|&operand| may_change(operand)),
        };
        let value = insts.alloc(inst);
        if is_listed {
            form.note_fold_candidate(value);
        }
        value
    }

    #[inline(always)]
    pub fn note_fold_candidate(&mut self, value: Value) {
        self.function.form.note_fold_candidate(value)
    }

    #[inline(always)]
    pub fn int(&mut self, number: u32) -> Value {
        self.add(Inst::constant(Type::I32, number.into()))
    }

    /// `value`, of type `from`, as a `to`.
    pub fn convert(&mut self, value: Value, from: Type, to: Type) -> Value {
        if from == to { value } else { self.add(Inst::unary(Op::Convert, to, value)) }
    }

    #[inline(always)]
    pub fn new_block(&mut self, kind: BlockKind) -> BlockId {
        self.function.blocks.alloc(Block { start: 0, end: 0, kind })
    }

    #[inline(always)]
    pub fn start(&mut self, block: BlockId) {
        self.function.blocks[block].start = self.function.insts.len() as u32;
        self.function.layout.push(block);
        self.current = Some(block);
    }

    /// Ends the current block. Without one, which only follows an error, the IR is never used.
    #[inline(always)]
    pub fn terminate(&mut self, terminator: Inst) -> Value {
        let value = self.add(terminator);
        if let Some(block) = self.current.take() {
            self.function.blocks[block].end = self.function.insts.len() as u32;
        }
        value
    }

    /// Jumps to `target` if control can be here, and says whether it can.
    #[inline(always)]
    pub fn jump(&mut self, target: BlockId) -> bool {
        self.current.is_some().then(|| self.terminate(Inst::jump(target))).is_some()
    }

    /// Lets control fall into `block`, and starts it.
    pub fn fall_into(&mut self, block: BlockId) {
        self.jump(block);
        self.start(block);
    }

    #[inline(always)]
    pub fn branch(&mut self, condition: Value) -> Outcomes {
        let branch = self.terminate(Inst::branch(condition, id(Exits::END), id(Exits::END)));
        Outcomes { if_true: Exits::single(branch, 1), if_false: Exits::single(branch, 2) }
    }

    #[inline(always)]
    fn target_mut(&mut self, place: u32) -> &mut u32 {
        &mut self.function.insts[id(place / 2)].args[1 + place as usize % 2]
    }

    pub fn join(&mut self, one: Exits, other: Exits) -> Exits {
        *self.target_mut(one.last) = other.first;
        Exits { first: one.first, last: other.last }
    }

    /// Points every exit at `target`.
    #[inline(always)]
    pub fn direct(&mut self, exits: Exits, target: BlockId) {
        let mut place = exits.first;
        while place != Exits::END {
            place = std::mem::replace(self.target_mut(place), index(target) as u32);
        }
    }

    /// Starts a new block where `exits` lead.
    #[inline(always)]
    pub fn start_at(&mut self, exits: Exits, kind: BlockKind) {
        let block = self.new_block(kind);
        self.direct(exits, block);
        self.start(block);
    }

    /// A variable that lasts to the end of the scope. It may share its place with this statement's temporaries.
    #[inline]
    pub fn declare(&mut self, name: Span, ty: Type) -> VariableId {
        let variable;
        (variable, self.frame.variables) = self.place(name, ty, self.frame.variables);
        variable
    }

    /// Keeps this statement's temporaries apart from the variables declared next, for one that stores several.
    pub fn keep_temporaries(&mut self) {
        self.frame.variables = self.frame.variables.max(self.temporaries_end);
    }

    /// A made-up variable that lasts until [`Builder::release_temporaries`].
    pub fn temporary(&mut self, ty: Type) -> VariableId {
        let variable;
        (variable, self.temporaries_end) =
            self.place(Span::default(), ty, self.frame.variables.max(self.temporaries_end));
        variable
    }

    pub fn release_temporaries(&mut self) {
        self.temporaries_end = 0;
    }

    #[inline]
    fn place(&mut self, name: Span, ty: Type, free: u32) -> (VariableId, u32) {
        let size = ty.size().max(4);
        let offset = (free + size - 1) & !(size - 1);
        self.function.variable_bytes = self.function.variable_bytes.max(offset + size);
        (self.function.variables.alloc(Variable::new(super::Name::borrowed(name), ty, offset)), offset + size)
    }

    /// The offset of a new local array.
    pub fn declare_array(&mut self, bytes: u32) -> u32 {
        let offset = self.frame.arrays;
        self.frame.arrays += bytes.next_multiple_of(16);
        self.function.array_bytes = self.function.array_bytes.max(self.frame.arrays);
        offset
    }

    #[inline(always)]
    pub fn load(&mut self, variable: VariableId, ty: Type) -> Value {
        self.weigh(variable).loads += 1;
        self.add(Inst::read(Op::Load, ty, variable))
    }

    #[inline(always)]
    pub fn store(&mut self, value: Value, variable: VariableId) {
        self.weigh(variable).stores += 1;
        self.add(Inst::write(Op::Store, value, variable));
    }

    #[inline(always)]
    fn weigh(&mut self, variable: VariableId) -> &mut Variable {
        let variable = &mut self.function.variables[variable];
        variable.weight = variable.weight.saturating_add(self.weight);
        variable
    }
}
