//! Writes a body last instruction first, keeping values on the operand stack where it can.
//!
//! An instruction is pushed, in reading order, as *items* on a stack: operands and bits of code. Items are popped and
//! prepended until the top is an operand that can *wait*: the walk goes on up the block, and the code that defines
//! the operand leaves it on the operand stack. Any other operand is read from its home, a local or a slot. No
//! instruction moves past another, so effects keep their order, provided that code with an effect is pushed after
//! each of its instruction's operands has been pushed once.

use super::code::{Bytes, CodeBuffer, Datum, Relocation};
use super::limits;
use super::locals::{Home, Locals};
use super::memory_map::{MEMORY_START, SLOT_BYTES};
use super::opcode::{self, NumType};
use super::structure::{Move, Structure};
use crate::ir::{BlockId, Function, Inst, Module, Op, RuntimeFunction, Type, Value, index};

/// Equals no position of the code.
pub const NO_POSITION: usize = usize::MAX;

#[derive(Clone, Copy)]
pub enum Item {
    Operand(Value),
    Code(Bytes),
    Constant(Type, u64),
    Relocation(Relocation),
    /// The opposite of a bool.
    Not,
}

#[derive(Clone, Copy)]
pub struct Pending {
    item: Item,
    /// The items up to this one cannot be written before the instruction with this index.
    ready_at: u32,
}

/// A loop whose end has been written, and whose start has not.
#[derive(Clone, Copy)]
pub struct OpenLoop {
    /// Of its header, in the structure.
    pub position: u32,
    /// The locals' clock at its end.
    pub clock: u32,
}

#[derive(Default)]
pub struct Scratch {
    pub code: CodeBuffer,
    pub locals: Locals,
    pub pending: Vec<Pending>,
    pub loops: Vec<OpenLoop>,
    /// The traps that have a `block` around the body, innermost first.
    pub traps: Vec<RuntimeFunction>,
    /// For an edge with very many phis: each move, and the home that its value passes through.
    pub staged_moves: Vec<(Move, Home)>,
}

pub struct Emitter<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
    pub structure: &'a Structure,
    pub out: Scratch,
    /// The local that holds the address of the frame in linear memory, if there is one.
    pub frame: Option<u32>,
    /// Whether no variable is ever stored, so that a `Param` may be read straight from its variable.
    pub parameters_are_fixed: bool,
    /// How many labels are open, not counting those of the traps.
    pub depth: u32,
    /// Only values from this index on may wait.
    pub block_start: u32,
    /// The position after the latest `local.get`, and its local. A set directly before it makes it a `local.tee`.
    pub last_get: (usize, Home),
    /// The position after the latest [`Item::Not`], which a comparison or negation directly before it absorbs.
    pub last_not: usize,
}

impl Emitter<'_> {
    #[inline(always)]
    fn ready_at(&self) -> u32 {
        self.out.pending.last().map_or(0, |top| top.ready_at)
    }

    #[inline(always)]
    pub fn push(&mut self, item: Item) -> &mut Self {
        self.out.pending.push(Pending { item, ready_at: self.ready_at() });
        self
    }

    #[inline(always)]
    pub fn operand(&mut self, value: Value) -> &mut Self {
        let after = if self.function.insts[value].op == Op::Const { 0 } else { index(value) as u32 + 1 };
        self.out.pending.push(Pending { item: Item::Operand(value), ready_at: self.ready_at().max(after) });
        self
    }

    #[inline(always)]
    pub fn code(&mut self, bytes: Bytes) -> &mut Self {
        self.push(Item::Code(bytes))
    }

    #[inline(always)]
    pub fn byte(&mut self, byte: u8) -> &mut Self {
        self.code(Bytes::new([byte]))
    }

    #[inline(always)]
    pub fn op(&mut self, op: Op, ty: Type) -> &mut Self {
        self.byte(opcode::of(op, ty))
    }

    /// Applies `op` with a constant right operand.
    pub fn op_with(&mut self, op: Op, ty: Type, bits: u64) -> &mut Self {
        self.push(Item::Constant(ty, bits)).op(op, ty)
    }

    /// Traps if the condition on the stack holds.
    pub fn trap_if(&mut self, trap: RuntimeFunction) -> &mut Self {
        let traps = &mut self.out.traps;
        let label = traps.iter().position(|&known| known == trap).unwrap_or_else(|| {
            traps.push(trap);
            traps.len() - 1
        });
        self.code(Bytes::indexed(opcode::BR_IF, self.depth + label as u32))
    }

    /// Whether `inst` has no code where it stands, because each use computes or reads it afresh.
    #[inline(always)]
    pub fn is_leaf(&self, inst: &Inst) -> bool {
        match inst.op {
            Op::Nop | Op::Const | Op::Phi | Op::GlobalAddress | Op::StringAddress | Op::ArrayAddress => true,
            Op::Load => self.function.form.is_lowered(),
            Op::Param => self.parameters_are_fixed,
            _ => false,
        }
    }

    /// Writes items until none is left, or the top one waits.
    #[inline(always)]
    pub fn flush(&mut self) {
        while let Some(top) = self.out.pending.pop() {
            match top.item {
                Item::Operand(value) => {
                    if !self.try_read(value, self.ready_at()) {
                        return self.out.pending.push(top);
                    }
                }
                Item::Code(bytes) => self.out.code.prepend(bytes),
                Item::Constant(ty, bits) => self.out.code.prepend_constant(ty, bits),
                Item::Relocation(relocation) => self.out.code.prepend_relocation(relocation),
                Item::Not => self.prepend_not(),
            }
        }
    }

    /// Writes code that reads `value`, or returns false if it can wait. `ready_at` is that of the items below it.
    #[inline(always)]
    fn try_read(&mut self, value: Value, ready_at: u32) -> bool {
        let inst = &self.function.insts[value];
        if inst.op == Op::Load && self.function.form.is_lowered() {
            self.prepend_load(inst);
        } else if inst.op == Op::Const {
            self.out.code.prepend_constant(inst.ty, inst.bits());
        } else if index(value) as u32 >= ready_at.max(self.block_start)
            && !self.is_leaf(inst)
            && self.out.pending.len() < limits::OPERAND_DEPTH
        {
            return false;
        } else {
            self.prepend_read(value);
        }
        true
    }

    /// Writes code that reads `value`, which does not wait.
    pub fn prepend_read(&mut self, value: Value) {
        let inst = &self.function.insts[value];
        match inst.op {
            Op::Const => self.out.code.prepend_constant(inst.ty, inst.bits()),
            Op::Load | Op::Param if self.is_leaf(inst) => self.prepend_load(inst),
            Op::GlobalAddress => self.out.code.prepend_relocation(Relocation::Address(Datum::Global(inst.global()))),
            Op::StringAddress => self.out.code.prepend_relocation(Relocation::Address(Datum::String(inst.string()))),
            Op::ArrayAddress => {
                if inst.array_offset() != 0 {
                    self.out
                        .code
                        .prepend(Bytes::int(inst.array_offset()).then(Bytes::new([opcode::of(Op::Add, Type::Ptr)])));
                }
                self.out.code.prepend(self.frame_address());
            }
            _ => {
                let home = self.home(value);
                self.prepend_get(home, inst.ty);
            }
        }
    }

    /// With no frame every array is empty, and any address will do.
    pub fn frame_address(&self) -> Bytes {
        self.frame.map_or(Bytes::int(MEMORY_START), |frame| Bytes::indexed(opcode::LOCAL_GET, frame))
    }

    /// Where `value` is kept. If it is defined outside a loop that uses it, its home is taken for the whole loop.
    pub fn home(&mut self, value: Value) -> Home {
        let home = self.out.locals.temporary(value);
        if home != Home::NONE {
            return home;
        }
        let inst = &self.function.insts[value];
        let mut free_since = None;
        if !self.out.loops.is_empty() {
            // A header's phis are first set before its loop.
            let defined = self.structure.positions[self.block_of(value)] + u32::from(inst.op != Op::Phi);
            let around_definition = self.out.loops.partition_point(|open| open.position < defined);
            free_since = self.out.loops.get(around_definition).map(|open| open.clock);
            if index(value) as u32 >= self.block_start {
                self.out.locals.provide_local(NumType::of(inst.ty));
            }
        }
        self.out.locals.assign(value, NumType::of(inst.ty), free_since)
    }

    fn block_of(&self, value: Value) -> BlockId {
        let Function { layout, blocks, .. } = self.function;
        layout[layout.partition_point(|&block| blocks[block].end as usize <= index(value))]
    }

    /// Disposes of the result of `value`, whose code comes next.
    #[inline(always)]
    pub fn prepend_result(&mut self, value: Value, ty: Type) {
        let is_awaited =
            matches!(self.out.pending.last(), Some(&Pending { item: Item::Operand(top), .. }) if top == value);
        if is_awaited {
            self.out.pending.pop();
        }
        let home = self.out.locals.temporary(value);
        if home != Home::NONE {
            if is_awaited {
                self.prepend_get(home, ty);
            }
            self.prepend_set(home, ty);
            self.out.locals.release(home, NumType::of(ty));
        } else if !is_awaited {
            self.out.code.prepend_byte(opcode::DROP);
        }
    }

    #[inline(always)]
    pub fn prepend_load(&mut self, load: &Inst) {
        let home = self.out.locals.variable(self.function, load.variable());
        self.prepend_get(home, load.ty);
    }

    #[inline(always)]
    pub fn prepend_get(&mut self, home: Home, ty: Type) {
        if let Some(slot) = home.slot() {
            return self.prepend_slot_access(opcode::load(ty), slot, None);
        }
        self.out.code.prepend(Bytes::indexed(opcode::LOCAL_GET, home.0));
        self.last_get = (self.out.code.position(), home);
    }

    #[inline(always)]
    pub fn prepend_set(&mut self, home: Home, ty: Type) {
        if let Some(slot) = home.slot() {
            self.prepend_slot_access(opcode::store(ty), slot, Some(NumType::of(ty)));
        } else if self.last_get == (self.out.code.position(), home) {
            self.out.code.replace_first(opcode::LOCAL_TEE);
            self.last_get.1 = Home::NONE;
        } else {
            self.out.code.prepend(Bytes::indexed(opcode::LOCAL_SET, home.0));
        }
    }

    /// A store takes its address first, so the `stored` value is held in a local meanwhile.
    #[cold]
    fn prepend_slot_access(&mut self, access: [u8; 2], slot: u32, stored: Option<NumType>) {
        let spare = stored.map(|num_type| self.out.locals.spare(num_type));
        let (frame, code) = (self.frame_address(), &mut self.out.code);
        code.prepend(Bytes::access(access, self.function.array_bytes.wrapping_add(slot * SLOT_BYTES)));
        spare.inspect(|&local| code.prepend(Bytes::indexed(opcode::LOCAL_GET, local)));
        code.prepend(frame);
        spare.inspect(|&local| code.prepend(Bytes::indexed(opcode::LOCAL_SET, local)));
    }

    #[inline]
    pub fn prepend_not(&mut self) {
        if !self.take_not() {
            self.out.code.prepend_byte(opcode::I32_EQZ);
            self.last_not = self.out.code.position();
        }
    }

    /// Removes the [`Item::Not`] that the code begins with, if it does.
    #[inline(always)]
    pub fn take_not(&mut self) -> bool {
        let found = self.last_not == self.out.code.position();
        if found {
            self.out.code.remove_first();
            self.last_not = NO_POSITION;
        }
        found
    }
}
