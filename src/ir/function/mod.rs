//! The body of one function.

mod block;
mod edges;
mod effects;
mod region;
mod variable;

pub use block::{Block, BlockId, BlockKind, Case, PhiInput};
use la_arena::Arena;
pub use region::{FirstUse, Part, Region, SharedArray, SharedVariable, Slots};
use smallvec::SmallVec;
pub use variable::{Variable, VariableId};

use super::{Form, Inst, Name, Op, Table, Type, Value, id, index};

#[derive(Clone, Debug, Default)]
pub struct Function {
    /// An instruction that is in no block of `layout` is a `Nop`, so a pass may walk these and ignore blocks.
    pub insts: Table<Inst, Inst>,
    pub blocks: Arena<Block>,
    /// The blocks in use, in the order of their instructions. The first is the entry, block 0, which nothing jumps
    /// to. Every definition comes before its uses in this order, phi inputs apart.
    pub layout: Vec<BlockId>,
    /// The first `parameter_count` hold the arguments on entry; see also [`Function::has_start_value`].
    pub variables: Arena<Variable>,
    /// The three pools. Each call, phi and switch owns a run of its own.
    pub arguments: Vec<Value>,
    pub phi_inputs: Vec<PhiInput>,
    pub cases: Vec<Case>,
    /// For each instruction, where its statement starts in the sources. Empty without debug information.
    pub positions: Vec<u32>,
    pub parameter_count: u32,
    pub result: Type,
    /// The room for variables.
    pub variable_bytes: u32,
    /// The room for local arrays, a multiple of [`Function::ARRAY_ALIGNMENT`].
    pub array_bytes: u32,
    /// Whether it may set the end of the stack. It is then never lowered.
    pub has_dynamic_stack: bool,
    /// Whether a call may return a second time, as `setjmp` does. The -O2 passes and the packing of frames know of no such
    /// edge, so they must leave it alone.
    pub may_return_twice: bool,
    /// Whether it may load several elements as one wider number, so that an access's type does not tell its array's.
    pub mixes_types: bool,
    pub form: Form,
    pub region: Region,
}

impl Function {
    pub const ENTRY: BlockId = id(0);
    /// Of each local array, in bytes.
    pub const ARRAY_ALIGNMENT: u32 = 16;

    /// Empties the function, keeping its memory.
    pub fn clear(&mut self) {
        self.insts.clear();
        self.blocks.clear();
        self.layout.clear();
        self.variables.clear();
        self.arguments.clear();
        self.phi_inputs.clear();
        self.cases.clear();
        self.positions.clear();
        self.parameter_count = 0;
        self.result = Type::Void;
        self.variable_bytes = 0;
        self.array_bytes = 0;
        (self.has_dynamic_stack, self.may_return_twice, self.mixes_types) = (false, false, false);
        self.form.clear();
        self.region.clear();
    }

    #[inline]
    pub fn is_region(&self) -> bool {
        self.region.part != Part::Whole
    }

    /// Whether this region may give the variable a value.
    #[inline]
    pub fn writes(&self, shared: &SharedVariable) -> bool {
        !shared.is_imported() || self.variables[shared.variable].stores > 0 || !self.form.is_lowered()
    }

    /// Whether `variable` lies in the part of the frame that regions share. Its offset then means nothing.
    #[inline(always)]
    pub fn is_shared(&self, variable: &Variable) -> bool {
        variable.is_live_out | (variable.is_live_in & (self.region.part == Part::Later))
    }

    /// Where it lies there, if it does.
    #[inline]
    pub fn shared_offset(&self, id: VariableId) -> Option<u32> {
        let (variable, slots) = (&self.variables[id], &self.region.slots);
        self.is_shared(variable).then(|| if variable.is_live_out { slots[id].after } else { slots[id].before })
    }

    /// Whether it loads or stores a variable that is not shared.
    #[inline]
    pub fn uses_own_variables(&self) -> bool {
        const ACCESSES: &[Op] = &[Op::Load, Op::Store];
        let is_own_access =
            |inst: &Inst| inst.op.is_among(ACCESSES) && !self.is_shared(&self.variables[inst.variable()]);
        self.form.contents().may_have(ACCESSES) && self.insts.values().any(is_own_access)
    }

    /// No variable from this many on has a value on entry.
    #[inline]
    pub fn most_start_values(&self) -> u32 {
        self.parameter_count.max(self.region.slots.len() as u32)
    }

    /// Whether `variable` may be loaded before it is stored.
    #[inline]
    pub fn has_start_value(&self, variable: VariableId) -> bool {
        if self.is_region() {
            self.variables[variable].is_live_in
        } else {
            index(variable) < self.parameter_count as usize
        }
    }

    /// Appends an instruction that is in no block yet, with the source position of `origin`.
    #[inline]
    pub fn append(&mut self, origin: Value, inst: Inst) -> Value {
        if let Some(&position) = self.positions.get(index(origin)) {
            self.positions.push(position);
        }
        self.insts.alloc(inst)
    }

    /// Appends a copy of `original`, with its own run of a pool. It is in no block yet, and is not a switch.
    pub fn append_copy(&mut self, original: Value) -> Value {
        let inst = self.with_own_run(self.insts[original]);
        self.append(original, inst)
    }

    /// The same instruction, owning a new copy of its arguments or its inputs.
    pub fn with_own_run(&mut self, inst: Inst) -> Inst {
        if inst.op.has_arguments() {
            self.arguments.extend_from_within(inst.run());
            inst.with_run_at(self.arguments.len() - inst.run().len())
        } else if inst.op == Op::Phi {
            self.phi_inputs.extend_from_within(inst.run());
            inst.with_run_at(self.phi_inputs.len() - inst.run().len())
        } else {
            inst
        }
    }

    /// A phi that is in no block yet.
    pub fn new_phi(&mut self, ty: Type, inputs: [(BlockId, Value); 2]) -> Inst {
        self.phi_inputs.extend(inputs.map(|(from, value)| PhiInput { from, value }));
        Inst::phi(ty, self.phi_inputs.len() - inputs.len()..self.phi_inputs.len())
    }

    /// Appends a constant, which the next commit puts in the entry.
    #[inline]
    pub fn new_constant(&mut self, ty: Type, bits: u64) -> Value {
        self.append(id(0), Inst::constant(ty, ty.wrap(bits)))
    }

    /// Adds a variable that shares its place with no other.
    pub fn new_variable(&mut self, ty: Type) -> VariableId {
        let offset = self.variable_bytes.next_multiple_of(Variable::MAX_SIZE);
        self.variable_bytes = offset + Variable::MAX_SIZE;
        self.variables.alloc(Variable::new(Name::default(), ty, offset))
    }

    /// Drops the other variables, which nothing may access.
    pub fn keep_only_parameters(&mut self) {
        let parameters: SmallVec<[Variable; 8]> =
            self.variables.values().take(self.parameter_count as usize).copied().collect();
        self.variable_bytes = parameters.iter().map(|it| it.offset + Variable::size_for(it.ty)).max().unwrap_or(0);
        self.variables.clear();
        self.variables.extend(parameters);
    }

    /// For each variable of a lowered function, the phase in which it is declared.
    #[inline]
    pub fn first_phases(&self) -> impl Iterator<Item = u32> {
        self.variables.values().scan(0, |phase, variable| {
            *phase += u32::from(variable.begins_phase);
            Some(*phase)
        })
    }

    /// The input of `phi` for the predecessor `from`, in the normal form.
    #[inline]
    pub fn phi_input(&self, phi: Value, from: BlockId) -> Value {
        let inputs = &self.phi_inputs[self.insts[phi].run()];
        inputs[inputs.partition_point(|input| input.from < from)].value
    }

    #[inline]
    pub fn phi_input_mut(&mut self, phi: Value, from: BlockId) -> &mut PhiInput {
        let inputs = &mut self.phi_inputs[self.insts[phi].run()];
        &mut inputs[inputs.partition_point(|input| input.from < from)]
    }

    #[inline(always)]
    pub fn all_insts(&self) -> &[Inst] {
        &self.insts
    }

    /// Whether the function has a `Phi` or a `Param`.
    pub fn is_in_ssa(&self) -> bool {
        !self.form.is_lowered() && (!self.phi_inputs.is_empty() || self.has_any(&[Op::Param]))
    }

    #[inline]
    pub fn has_any(&self, ops: &[Op]) -> bool {
        self.form.contents().may_have(ops) && self.insts.values().any(|inst| inst.op.is_among(ops))
    }

    /// The phis that open `block`.
    #[inline]
    pub fn phis(&self, block: BlockId) -> impl Iterator<Item = Value> {
        let opening =
            self.blocks[block].opening().take_while(|&value| matches!(self.insts[value].op, Op::Phi | Op::Nop));
        opening.filter(|&value| self.insts[value].op == Op::Phi)
    }

    /// The instructions that are not `Nop`s.
    pub fn size(&self) -> usize {
        self.insts.values().filter(|inst| inst.op != Op::Nop).count()
    }

    /// The loads and stores that lowering counted. It measures a function's length with no walk and, unlike the number
    /// of instructions, is the same whichever path of the front end took each statement.
    pub fn access_count(&self) -> usize {
        self.variables.values().map(|variable| variable.loads as usize + variable.stores as usize).sum()
    }

    #[inline(always)]
    pub fn ty(&self, value: Value) -> Type {
        self.insts[value].ty
    }

    /// The bits of `value`, if it is a constant.
    #[inline(always)]
    pub fn constant(&self, value: Value) -> Option<u64> {
        let inst = &self.insts[value];
        (inst.op == Op::Const).then(|| inst.bits())
    }

    /// Visits each value that `inst` uses, those in pools included.
    #[inline]
    pub fn for_each_operand(&self, inst: Inst, mut visit: impl FnMut(Value)) {
        inst.operands().for_each(&mut visit);
        if inst.op.has_arguments() {
            self.arguments[inst.run()].iter().for_each(|&argument| visit(argument));
        } else if inst.op == Op::Phi {
            self.phi_inputs[inst.run()].iter().for_each(|input| visit(input.value));
        }
    }

    /// Replaces each value that the instruction `user` uses, those in pools included. `map` may read the instructions.
    #[inline]
    pub fn map_operands(&mut self, user: Value, mut map: impl FnMut(&Table<Inst, Inst>, Value) -> Value) {
        let (inst, insts) = (self.insts[user], &mut self.insts);
        for position in 0..inst.op.value_count() {
            let operand = map(insts, inst.value(position));
            insts[user].set_value(position, operand);
        }
        if inst.op.has_arguments() {
            self.arguments[inst.run()].iter_mut().for_each(|argument| *argument = map(insts, *argument));
        } else if inst.op == Op::Phi {
            self.phi_inputs[inst.run()].iter_mut().for_each(|input| input.value = map(insts, input.value));
        }
    }
}
