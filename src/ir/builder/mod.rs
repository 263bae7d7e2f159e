//! The one way in which a front end makes a function: instructions, blocks and variables are appended in order.
//!
//! The builder keeps the counts and worklists of the lowered [`Form`](super::Form). The front end keeps that form's
//! promises about the order of instructions, or else calls [`Builder::leave_lowered`].

mod arrays;
mod blocks;
mod memory;
mod regions;
mod rewind;
mod variables;

pub use self::arrays::LocalArray;
pub use self::blocks::{Exits, Outcomes};
pub use self::rewind::RewindMark;
pub use self::variables::FrameMark;
use super::{BlockId, BlockKind, Function, FunctionId, Inst, Module, Op, PhiInput, Type, Value, id, index};

#[derive(Default)]
pub struct Builder {
    function: Function,
    /// The block being filled; `None` after a terminator.
    current: Option<BlockId>,
    frame: FrameMark,
    /// The end of the current statement's temporaries, which lie above the declared variables.
    temporaries_end: u32,
    /// The same for its temporary arrays.
    temporary_arrays_end: u32,
    /// The address of each [`LocalArray`].
    arrays: Vec<Inst>,
    /// What one load or store adds to a variable's weight here.
    weight: u32,
    /// See [`Variable::begins_phase`](super::Variable::begins_phase).
    phase: u32,
    /// How many more times [`Builder::share`] has been called than [`Builder::unshare`].
    shared: u32,
    /// By number, where each import is listed in the function's region.
    imports: Vec<u32>,
}

/// A point that [`Builder::undo`] can go back to.
#[derive(Clone, Copy)]
pub struct Checkpoint {
    insts: u32,
    shared: u32,
}

impl Builder {
    /// Starts the entry block of a function with no parameters or result.
    pub fn begin(&mut self) {
        self.function.clear();
        self.function.form.enter_lowered();
        (self.frame, self.temporaries_end, self.weight, self.shared) = (FrameMark::default(), 0, 1, 0);
        (self.phase, self.temporary_arrays_end) = (0, 0);
        self.arrays.clear();
        let entry = self.new_block(BlockKind::Entry);
        self.start(entry);
    }

    /// Starts the body of `function`. Its parameters become the first variables, in order.
    pub fn begin_function(&mut self, module: &Module, function: FunctionId) {
        self.begin();
        for parameter in module.parameters_of(function) {
            self.declare_among_others(parameter.name, parameter.ty);
        }
        self.function.parameter_count = self.function.variables.len() as u32;
        self.function.result = module.functions[function].result;
    }

    /// The function so far.
    #[inline(always)]
    pub fn function(&self) -> &Function {
        &self.function
    }

    /// The function that has been finished.
    pub fn function_mut(&mut self) -> &mut Function {
        &mut self.function
    }

    pub fn finish(&mut self) -> &mut Function {
        if self.shared > 0 {
            self.function.form.leave_tree();
        }
        &mut self.function
    }

    /// Says that this function need not keep the promises of lowering.
    pub fn leave_lowered(&mut self) {
        self.function.form.leave_lowered();
    }

    /// Appends `inst`, and lists it for the passes if it may fold, test a constant, or use a value that folds.
    #[inline(always)]
    pub fn add(&mut self, inst: Inst) -> Value {
        let function = &self.function;
        let may_change = |operand: Value| function.form.fold_candidates().last().is_some_and(|&last| last >= operand);
        let is_candidate = match inst.op {
            Op::Branch | Op::Switch => {
                // After an error in the source, the condition may not exist.
                let condition = function.all_insts().get(index(inst.condition()));
                may_change(inst.condition()) || condition.is_some_and(|condition| condition.op == Op::Const)
            }
            op if op.is_binary() || op.is_unary() || op.has_more_operands() => true,
            op if op.value_count() == 0 => false,
            // Only the older operand need be tested against the newest candidate. A missing one counts as `u32::MAX`.
            _ => {
                let (first, second) = inst.operand_pair(u32::MAX);
                may_change(id(first.min(second)))
            }
        };
        let value = self.add_unlisted(inst);
        if is_candidate {
            self.list_for_folding(value);
        }
        value
    }

    /// As [`Builder::add`] for a binary operation, but it looks at the operands so as to list fewer. It takes no branch on them.
    #[inline(always)]
    pub fn add_binary(&mut self, inst: Inst) -> Value {
        let (left, right) = (&self.function.insts[inst.left()], &self.function.insts[inst.right()]);
        let (is_left_known, is_right_known) = (left.op == Op::Const, right.op == Op::Const);
        let may_fold = is_left_known & ((left.low_bits() <= 1) | is_right_known)
            | is_right_known & (right.low_bits() <= 1)
            | (inst.op == Op::Sub) & (left.variable() == right.variable());
        let may_change =
            self.function.form.fold_candidates().last().is_some_and(|&it| it >= inst.left().min(inst.right()));
        let value = self.add_unlisted(inst);
        if may_fold | may_change {
            self.list_for_folding(value);
        }
        value
    }

    /// Appends `inst`, for a caller that knows better than [`Builder::add`] whether it may fold.
    #[inline(always)]
    pub fn add_unlisted(&mut self, inst: Inst) -> Value {
        self.function.insts.alloc(inst)
    }

    /// `value` is the newest instruction.
    #[inline(always)]
    pub fn list_for_folding(&mut self, value: Value) {
        self.function.form.note_fold_candidate(value);
    }

    #[inline(always)]
    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.add(Inst::constant(ty, bits))
    }

    #[inline(always)]
    pub fn int(&mut self, number: u32) -> Value {
        self.constant(Type::I32, number.into())
    }

    /// `value`, of type `from`, as a `to`.
    pub fn convert(&mut self, value: Value, from: Type, to: Type) -> Value {
        if from == to { value } else { self.add(Inst::unary(Op::Convert, to, value)) }
    }

    /// Adds the arguments of a call, and returns their run.
    #[inline]
    pub fn arguments(&mut self, values: impl Iterator<Item = Value>) -> std::ops::Range<usize> {
        let first = self.function.arguments.len();
        self.function.arguments.extend(values);
        first..self.function.arguments.len()
    }

    /// Adds an input for a phi, and returns its place among all the inputs. Its value may be defined further on, and
    /// so is given by [`Builder::set_phi_value`].
    pub fn phi_input(&mut self, from: BlockId) -> usize {
        self.function.phi_inputs.push(PhiInput { from, value: id(0) });
        self.function.phi_inputs.len() - 1
    }

    pub fn set_phi_value(&mut self, input: usize, value: Value) {
        self.function.phi_inputs[input].value = value;
    }

    /// Gives an instruction another type. It keeps its operands, and a load its variable, which takes the type too.
    pub fn retype(&mut self, value: Value, ty: Type) {
        let inst = &mut self.function.insts[value];
        inst.ty = ty;
        if inst.op == Op::Load {
            self.function.variables[inst.variable()].ty = ty;
        }
    }

    /// Makes the constant `value` another one.
    #[inline]
    pub fn set_constant(&mut self, value: Value, ty: Type, bits: u64) {
        self.function.insts[value] = Inst::constant(ty, bits);
    }

    /// Removes an instruction that nothing uses, and that is no load or store of a variable.
    #[inline]
    pub fn remove(&mut self, value: Value) {
        self.function.insts[value] = Inst::NOP;
    }

    /// Removes a constant that nothing uses. The newest instruction leaves no trace.
    #[inline]
    pub fn withdraw(&mut self, value: Value) {
        if index(value) + 1 == self.function.insts.len() {
            self.function.insts.drain(index(value)..);
        } else {
            self.remove(value);
        }
    }

    /// Says that nothing will use `value`.
    #[inline]
    pub fn discard(&mut self, value: Value) {
        self.function.form.note_unused(value);
    }

    /// Says that some value may get several uses, or none without being discarded, so that the function is no tree.
    #[inline]
    pub fn share(&mut self) {
        self.shared += 1;
    }

    /// Takes back one [`Builder::share`], whose values have turned out to get one use each.
    #[inline]
    pub fn unshare(&mut self) {
        self.shared -= 1;
    }

    /// Gives the instructions that have no source position yet this one.
    #[inline]
    pub fn set_position(&mut self, position: u32) {
        // Most calls add one or none, for which `resize` is slow.
        while self.function.positions.len() < self.function.insts.len() {
            self.function.positions.push(position);
        }
    }

    #[inline(always)]
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint { insts: self.function.insts.len() as u32, shared: self.shared }
    }

    /// Makes no-ops of what an unfinished expression has added to the current block since `checkpoint`.
    pub fn undo(&mut self, checkpoint: Checkpoint) {
        let Some(block) = self.current else { return };
        let Function { insts, blocks, variables, arguments, form, .. } = &mut self.function;
        let first = checkpoint.insts.max(blocks[block].start);
        for inst in &mut insts.as_mut_slice()[first as usize..] {
            if inst.op == Op::Load {
                let variable = &mut variables[inst.variable()];
                (variable.loads, variable.weight) = (variable.loads - 1, variable.weight - self.weight);
            } else if inst.op == Op::Call {
                arguments.truncate(inst.run().start);
            }
            *inst = Inst::NOP;
        }
        form.drop_fold_candidates_from(id(first));
        self.shared = checkpoint.shared;
    }
}
