//! Integers and addresses that move by a constant in each round of a loop.

use super::induction::SimpleLoop;
use crate::ir::{Function, Inst, Module, Op, Value};
use crate::opt::emit::Emitter;
use crate::opt::place::{index_scale, is_linear_index, narrowest_index};

/// How many instructions deep an address may be.
const DEEPEST: u32 = 6;
/// As with the constant of a [`Place`](crate::opt::place::Place), a longer step might wrap around between two elements.
const LONGEST_STEP: u64 = 1 << 24;

pub struct Strides<'a> {
    pub module: &'a Module,
    pub function: &'a Function,
    pub the_loop: &'a SimpleLoop,
    /// A phi that is known never to wrap.
    pub counter: Option<Value>,
}

impl Strides<'_> {
    /// The bytes that a load or a store moves by.
    pub fn of_access(&self, access: Inst) -> Option<i64> {
        if access.op.is_among(&[Op::LoadGlobal, Op::StoreGlobal]) { Some(0) } else { self.of_element(access, DEEPEST) }
    }

    /// What each round adds to a phi of the header: a number, or bytes.
    pub fn of_phi(&self, phi: Value) -> Option<i64> {
        let function = self.function;
        let next = function.insts
            [self.the_loop.is_header_phi(function, phi).then(|| function.phi_input(phi, self.the_loop.latch))?];
        let scale = match next.op {
            Op::Add if next.ty.is_integer() => 1,
            Op::Element => next.element_size().into(),
            _ => return None,
        };
        let step = (next.left() == phi).then(|| self.constant(next.right(), next.op == Op::Add))??;
        Some(step * scale)
    }

    fn constant(&self, value: Value, wraps: bool) -> Option<i64> {
        let (ty, bits) = (self.function.ty(value), self.function.constant(value)?);
        Some(if wraps { ty.signed_number(bits) } else { bits as i64 }).filter(|step| step.unsigned_abs() < LONGEST_STEP)
    }

    fn of_element(&self, inst: Inst, depth: u32) -> Option<i64> {
        let scale = i64::from(index_scale(self.function, inst));
        self.of_value(inst.base(), depth)?.checked_add(self.of_index(inst.index(), depth)? * scale)
    }

    fn of_index(&self, index: Value, depth: u32) -> Option<i64> {
        let index = narrowest_index(self.function, index);
        let step = self.of_value(index, depth)?;
        (step == 0 || self.counter == Some(index) || is_linear_index(self.module, self.function.ty(index)))
            .then_some(step)
    }

    /// A step of an integer is modulo its width.
    fn of_value(&self, value: Value, depth: u32) -> Option<i64> {
        let inst = self.function.insts[value];
        if self.the_loop.is_invariant(self.function, value)
            || inst.op.is_static_address()
            || inst.op == Op::ArrayAddress
        {
            return Some(0);
        }
        let depth = depth.checked_sub(1)?;
        let of = |operand| self.of_value(operand, depth);
        let step = match inst.op {
            Op::Phi => self.of_phi(value)?,
            Op::Element => self.of_element(inst, depth)?,
            _ if !inst.ty.is_integer() => return None,
            Op::Add => of(inst.left())? + of(inst.right())?,
            Op::Sub => of(inst.left())? - of(inst.right())?,
            Op::Mul if let Some(factor) = self.constant(inst.right(), true) => of(inst.left())? * factor,
            Op::Mul => (of(inst.left())? == 0 && of(inst.right())? == 0).then_some(0)?,
            Op::ShiftLeft => {
                of(inst.left())? << self.constant(inst.right(), true).filter(|count| (0..16).contains(count))?
            }
            Op::Convert if !self.function.ty(inst.operand()).is_integer() => return None,
            Op::Convert if self.function.ty(inst.operand()).unsigned() == inst.ty.unsigned() => of(inst.operand())?,
            Op::Convert if self.counter == Some(inst.operand()) => of(inst.operand())?,
            _ => return None,
        };
        (step.unsigned_abs() < LONGEST_STEP).then_some(step)
    }
}

/// Emits what an operand of an address, which has a stride, is in the first round.
pub fn emit_first(out: &mut Emitter, the_loop: &SimpleLoop, value: Value) -> Value {
    let mut inst = out.function.insts[value];
    if the_loop.is_invariant(out.function, value) {
        return value;
    } else if inst.op == Op::Phi {
        return out.function.phi_input(value, the_loop.preheader);
    }
    inst.map_operands(|operand| emit_first(out, the_loop, operand));
    if inst.op == Op::Element { out.element(inst.base(), inst.index(), inst.element_size()) } else { out.add(inst) }
}

/// Emits `load` as it is in the first round.
pub fn emit_first_load(out: &mut Emitter, the_loop: &SimpleLoop, mut load: Inst) -> Value {
    load.map_operands(|operand| emit_first(out, the_loop, operand));
    out.add(load)
}
