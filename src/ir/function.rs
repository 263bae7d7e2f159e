//! The body of one function.

use la_arena::{Arena, Idx, IdxRange};

use super::{Effect, Form, Inst, Name, Op, Type, Value, eval, id, index};

pub type BlockId = Idx<Block>;
pub type VariableId = Idx<Variable>;

/// Why a block exists. It names the block in IR text: the kind, then the block's id less one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockKind {
    Entry,
    IfThen,
    IfElse,
    IfEnd,
    LoopTest,
    LoopBody,
    LoopStep,
    LoopEnd,
    Case,
    SwitchEnd,
    /// It is bound to end in a trap, so its speed does not matter.
    Doomed,
    Other,
}

/// The instructions `start..end`, of which the last, and only the last, is a terminator.
#[derive(Clone, Copy, Debug)]
pub struct Block {
    pub start: u32,
    pub end: u32,
    pub kind: BlockKind,
}

impl Block {
    #[inline]
    pub fn values(self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator + Clone {
        (self.start..self.end).map(id)
    }

    #[inline]
    pub fn terminator(self) -> Value {
        id(self.end - 1)
    }
}

/// A slot that `Load` reads and `Store` writes. No address refers to one.
#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
pub struct Variable {
    /// Empty if the compiler made the variable up.
    pub name: Name,
    pub ty: Type,
    /// Its place in the function's `variable_bytes`, a multiple of 4. Variables whose scopes do not meet may
    /// share an offset, and so a register.
    pub offset: u32,
    /// How busy it is: its loads and stores, weighted by the depth of their loops.
    pub weight: u32,
    /// How many loads and stores it has. These count only while the function is as it was lowered.
    pub loads: u32,
    pub stores: u32,
}

impl Variable {
    pub fn new(name: Name, ty: Type, offset: u32) -> Variable {
        Variable { name, ty, offset, weight: 0, loads: 0, stores: 0 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PhiInput {
    pub from: BlockId,
    pub value: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Case {
    pub bits: u64,
    pub target: BlockId,
}

#[derive(Clone, Debug, Default)]
pub struct Function {
    /// An instruction that is in no block of `layout` is a `Nop`, so a pass may walk these and ignore blocks.
    pub insts: Arena<Inst>,
    pub blocks: Arena<Block>,
    /// The blocks in use, in the order of their instructions. The first is the entry, block 0, which nothing jumps
    /// to. Every definition comes before its uses in this order, phi inputs apart.
    pub layout: Vec<BlockId>,
    /// The first `parameter_count` hold the arguments on entry. Any other is stored before it is loaded.
    pub variables: Arena<Variable>,
    pub arguments: Vec<Value>,
    pub phi_inputs: Vec<PhiInput>,
    pub cases: Vec<Case>,
    /// For each instruction, where its statement starts in the sources. Empty without debug information.
    pub positions: Vec<u32>,
    pub parameter_count: u32,
    pub result: Type,
    pub variable_bytes: u32,
    /// The room for local arrays, a multiple of 16.
    pub array_bytes: u32,
    pub form: Form,
}

impl Function {
    pub const ENTRY: BlockId = id(0);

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
        self.form.clear();
    }

    /// Appends an instruction that is in no block yet, with the source position of `origin`.
    #[inline]
    pub fn append(&mut self, origin: Value, inst: Inst) -> Value {
        if let Some(&position) = self.positions.get(index(origin)) {
            self.positions.push(position);
        }
        self.insts.alloc(inst)
    }

    /// Appends a constant, which the next commit puts in the entry.
    #[inline]
    pub fn new_constant(&mut self, ty: Type, bits: u64) -> Value {
        self.append(id(0), Inst::constant(ty, ty.wrap(bits)))
    }

    /// Adds a variable that shares its place with no other.
    pub fn new_variable(&mut self, ty: Type) -> VariableId {
        let offset = self.variable_bytes.next_multiple_of(8);
        self.variable_bytes = offset + 8;
        self.variables.alloc(Variable::new(Name::default(), ty, offset))
    }

    /// The input of `phi` for the predecessor `from`, in the normal form.
    #[inline]
    pub fn phi_input(&self, phi: Value, from: BlockId) -> Value {
        let inputs = &self.phi_inputs[self.insts[phi].run()];
        inputs[inputs.partition_point(|input| input.from < from)].value
    }

    #[inline(always)]
    pub fn all_insts(&self) -> &[Inst] {
        &self.insts[IdxRange::new(id(0)..id(self.insts.len() as u32))]
    }

    /// Whether the function has a `Phi` or a `Param`.
    pub fn is_in_ssa(&self) -> bool {
        !self.form.is_lowered() && (!self.phi_inputs.is_empty() || self.insts.values().any(|inst| inst.op == Op::Param))
    }

    #[inline]
    pub fn has_any(&self, ops: &[Op]) -> bool {
        self.insts.values().any(|inst| inst.op.is_among(ops))
    }

    /// Whether an argument of `call` may point into this function's frame.
    pub fn may_pass_own_array(&self, call: Inst) -> bool {
        let is_elsewhere =
            |inst: Inst| inst.ty != Type::Ptr || matches!(inst.op, Op::Param | Op::GlobalAddress | Op::StringAddress);
        self.array_bytes > 0 && !self.arguments[call.run()].iter().all(|&argument| is_elsewhere(self.insts[argument]))
    }

    /// The phis that open `block`.
    #[inline]
    pub fn phis(&self, block: BlockId) -> impl Iterator<Item = Value> {
        let opening =
            self.blocks[block].values().take_while(|&value| matches!(self.insts[value].op, Op::Phi | Op::Nop));
        opening.filter(|&value| self.insts[value].op == Op::Phi)
    }

    /// The instructions that are not `Nop`s.
    pub fn size(&self) -> usize {
        self.insts.values().filter(|inst| inst.op != Op::Nop).count()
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

    #[inline]
    pub fn terminator(&self, block: BlockId) -> Inst {
        self.insts[self.blocks[block].terminator()]
    }

    /// Visits each edge out of `block`. Two edges may have one target.
    #[inline]
    pub fn for_each_successor(&self, block: BlockId, mut visit: impl FnMut(BlockId)) {
        let terminator = self.terminator(block);
        match terminator.op {
            Op::Jump => visit(terminator.target()),
            Op::Branch => {
                visit(terminator.target());
                visit(terminator.other_target());
            }
            Op::Switch => self.cases[terminator.run()].iter().for_each(|case| visit(case.target)),
            _ => {}
        }
    }

    /// Replaces each target of `terminator`.
    #[inline]
    pub fn redirect(&mut self, terminator: Value, map: impl Fn(BlockId) -> BlockId) {
        let inst = &mut self.insts[terminator];
        match inst.op {
            Op::Jump => *inst = Inst::jump(map(inst.target())),
            Op::Branch => *inst = Inst::branch(inst.value(0), map(inst.target()), map(inst.other_target())),
            Op::Switch => self.cases[inst.run()].iter_mut().for_each(|case| case.target = map(case.target)),
            _ => {}
        }
    }

    /// Visits each value that `inst` uses, those in pools included.
    #[inline]
    pub fn for_each_operand(&self, inst: Inst, mut visit: impl FnMut(Value)) {
        inst.args[..inst.op.value_count()].iter().for_each(|&arg| visit(id(arg)));
        if inst.op.has_arguments() {
            self.arguments[inst.run()].iter().for_each(|&argument| visit(argument));
        } else if inst.op == Op::Phi {
            self.phi_inputs[inst.run()].iter().for_each(|input| visit(input.value));
        }
    }

    /// Replaces each value that the instruction `user` uses, those in pools included.
    #[inline]
    pub fn map_operands(&mut self, user: Value, mut map: impl FnMut(Value) -> Value) {
        let inst = &mut self.insts[user];
        for position in 0..inst.op.value_count() {
            inst.set_value(position, map(inst.value(position)));
        }
        if inst.op.has_arguments() {
            self.arguments[inst.run()].iter_mut().for_each(|argument| *argument = map(*argument));
        } else if inst.op == Op::Phi {
            self.phi_inputs[inst.run()].iter_mut().for_each(|input| input.value = map(input.value));
        }
    }

    /// The comparison of integers that holds on the edge from `from` to `to`.
    pub fn edge_test(&self, from: BlockId, to: BlockId) -> Option<(Op, Value, Value)> {
        let branch =
            Some(self.terminator(from)).filter(|it| it.op == Op::Branch && it.target() != it.other_target())?;
        let test = self.insts[branch.value(0)];
        let inverse = test.op.inverted().filter(|_| self.ty(test.value(0)).is_integer())?;
        Some((if branch.target() == to { test.op } else { inverse }, test.value(0), test.value(1)))
    }

    /// Where a `Branch` or `Switch` goes when it tests the constant `bits`.
    pub fn target_for(&self, terminator: Inst, bits: u64) -> BlockId {
        if terminator.op == Op::Branch {
            return if bits != 0 { terminator.target() } else { terminator.other_target() };
        }
        let ty = self.ty(terminator.value(0));
        let cases = &self.cases[terminator.run()];
        let default = cases.len() - 1;
        let found = cases[..default].binary_search_by_key(&ty.number(bits), |case| ty.number(case.bits));
        cases[found.unwrap_or(default)].target
    }

    /// Whether `inst` is a division or a check that its constant operands do not show to be safe.
    #[inline]
    pub fn may_trap(&self, inst: Inst) -> bool {
        if inst.op.effect() != Effect::Traps || inst.ty.is_float() {
            return false;
        }
        let (left, right) = (inst.value(0), inst.value(1));
        match (inst.op, self.constant(left), self.constant(right)) {
            (Op::CheckIndex, Some(index), Some(length)) => index >= length,
            (Op::CheckBound, Some(bound), Some(length)) => bound > length,
            (Op::CheckBound, Some(0), None) => false,
            (Op::Div | Op::Rem, dividend, Some(divisor)) => {
                eval::division_traps(inst.ty, dividend.unwrap_or(inst.ty.min() as u64), divisor)
            }
            _ => true,
        }
    }

    /// Whether `inst` may go when nothing uses its result.
    #[inline]
    pub fn is_removable(&self, inst: Inst) -> bool {
        match inst.op.effect() {
            Effect::Pure | Effect::Reads => true,
            Effect::Traps => !self.may_trap(inst),
            Effect::Writes | Effect::Calls | Effect::Terminates => false,
        }
    }
}
