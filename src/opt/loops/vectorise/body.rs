//! Writes the body of a loop again, on vectors. It takes only what a store or a reduction depends on, so addresses and the
//! loop's test stay behind.

use super::operations::{Operations, Vector};
use super::survey::{Role, Survey};
use crate::ir::{Function, Inst, Lanes, Op, Type, Value, eval, index};
use crate::opt::loops::induction::SimpleLoop;
use crate::opt::loops::stride::emit_first_load;

#[derive(Default)]
pub struct Scratch {
    /// The loop's instructions, each with whether it is needed as a vector.
    insts: Vec<(Inst, bool)>,
    /// The instructions of the values from outside that those use.
    invariants: Vec<(Value, Inst)>,
    /// What the loop's instructions have become in the latest copy, and those values in all.
    vectors: Vec<Option<Vector>>,
    filled: Vec<Option<Vector>>,
}

impl Scratch {
    pub fn read(&mut self, function: &Function, the_loop: &SimpleLoop, survey: &Survey) {
        self.insts.clear();
        self.invariants.clear();
        self.insts.extend(the_loop.values().map(|it| (function.insts[it], function.insts[it].op == Op::StoreElement)));
        for &(phi, _) in survey.phis.iter().filter(|(_, role)| matches!(role, Role::Reduction(_))) {
            self.insts[index(function.phi_input(phi, the_loop.latch)) - the_loop.insts.start].1 = true;
        }
        for at in (0..self.insts.len()).rev() {
            let (inst, true) = self.insts[at] else { continue };
            let addresses = if inst.op.is_among(&[Op::LoadElement, Op::StoreElement]) { 2 } else { 0 };
            for operand in inst.operands().skip(addresses) {
                if !the_loop.is_invariant(function, operand) {
                    self.insts[index(operand) - the_loop.insts.start].1 = true;
                } else if self.invariants.iter().all(|&(known, _)| known != operand) {
                    self.invariants.push((operand, function.insts[operand]));
                }
            }
        }
    }

    /// Whether the loop's own `value` is needed as a vector.
    pub fn needs(&self, the_loop: &SimpleLoop, value: Value) -> bool {
        self.insts[index(value) - the_loop.insts.start].1
    }
}

pub struct Body<'a, 'b, 'c> {
    pub operations: Operations<'b, 'c>,
    scratch: &'a mut Scratch,
    the_loop: &'a SimpleLoop,
    survey: &'a Survey,
}

impl<'a, 'b, 'c> Body<'a, 'b, 'c> {
    /// `scratch` has read the loop.
    pub fn new(
        operations: Operations<'b, 'c>,
        scratch: &'a mut Scratch,
        the_loop: &'a SimpleLoop,
        survey: &'a Survey,
    ) -> Self {
        scratch.vectors.clear();
        scratch.vectors.resize(scratch.insts.len(), None);
        scratch.filled.clear();
        scratch.filled.resize(scratch.invariants.len(), None);
        Body { operations, scratch, the_loop, survey }
    }

    pub fn set(&mut self, value: Value, vector: Vector) {
        self.scratch.vectors[index(value) - self.the_loop.insts.start] = Some(vector);
    }

    /// Writes one copy, once the phis that it needs are set. `address` gives the base and the index of an access that
    /// moves, by its number.
    pub fn write(&mut self, mut address: impl FnMut(&mut Operations, usize) -> [Value; 2]) -> Option<()> {
        for (at, value) in self.the_loop.values().enumerate() {
            let (inst, true) = self.scratch.insts[at] else { continue };
            let vector = match self.survey.accesses.iter().position(|access| access.value == value) {
                _ if inst.op == Op::Phi => continue,
                Some(number) if self.survey.accesses[number].is_fixed => match self.scratch.vectors[at] {
                    Some(vector) => vector,
                    None => self.fixed_load(inst)?,
                },
                Some(number) => {
                    let address = address(&mut self.operations, number);
                    self.access(inst, address)?
                }
                None => self.compute(inst)?,
            };
            self.set(value, vector);
        }
        Some(())
    }

    /// The vector of an operand.
    pub fn get(&mut self, value: Value) -> Option<Vector> {
        let Some(at) = self.scratch.invariants.iter().position(|&(known, _)| known == value) else {
            return self.scratch.vectors[index(value) - self.the_loop.insts.start];
        };
        if self.scratch.filled[at].is_none() {
            self.scratch.filled[at] = self.fill(value, self.scratch.invariants[at].1.ty);
        }
        self.scratch.filled[at]
    }

    fn inst(&self, value: Value) -> Inst {
        let outside = self.scratch.invariants.iter().find(|&&(known, _)| known == value).map(|&(_, inst)| inst);
        outside.unwrap_or_else(|| self.scratch.insts[index(value) - self.the_loop.insts.start].0)
    }

    fn constant(&self, value: Value) -> Option<u64> {
        Some(self.inst(value)).filter(|inst| inst.op == Op::Const).map(|inst| inst.bits())
    }

    fn fill(&mut self, scalar: Value, ty: Type) -> Option<Vector> {
        if ty != Type::Bool {
            return ty.is_number().then(|| self.operations.fill(scalar, ty));
        }
        let mask = self.operations.once(|operations| {
            operations.scalar(|out| {
                let number = out.convert(scalar, Type::I8);
                out.add(Inst::unary(Op::Negate, Type::I8, number))
            })
        });
        Some(self.operations.fill(mask, Type::I8))
    }

    fn fixed_load(&mut self, load: Inst) -> Option<Vector> {
        let the_loop = self.the_loop;
        let scalar = self.operations.once(|operations| operations.scalar(|out| emit_first_load(out, the_loop, load)));
        self.fill(scalar, load.ty)
    }

    /// In memory a bool is a byte, which is true unless it is zero.
    fn access(&mut self, mut inst: Inst, [base, index]: [Value; 2]) -> Option<Vector> {
        let ty = if inst.op == Op::LoadElement { inst.ty } else { self.inst(inst.stored_element()).ty };
        let lane = if ty == Type::Bool { Type::U8 } else { ty };
        (lane.is_number() && self.operations.lanes(lane).bytes() >= Lanes::FEWEST_BYTES).then_some(())?;
        if inst.op == Op::StoreElement {
            let stored = self.converted(inst.stored_element(), lane)?;
            inst.set_value(2, stored.value);
        }
        inst.set_value(0, base);
        inst.set_value(1, index);
        let vector = self.operations.add(inst, lane);
        if inst.ty != Type::Bool {
            return Some(vector);
        }
        let zero = self.operations.constant(lane, 0);
        self.operations.compare(Op::NotEqual, vector, zero)
    }

    fn converted(&mut self, value: Value, to: Type) -> Option<Vector> {
        let vector = self.get(value)?;
        if self.inst(value).ty != Type::Bool {
            return self.operations.convert(vector, to);
        }
        let one = self.operations.constant(to, eval::convert(Type::U8, to, 1));
        self.operations.keep(vector, one)
    }

    fn compute(&mut self, inst: Inst) -> Option<Vector> {
        (inst.ty.is_number() || inst.ty == Type::Bool).then_some(())?;
        let vector = match inst.op {
            Op::Convert => self.converted(inst.operand(), inst.ty)?,
            Op::FloatBits => self.get(inst.operand())?,
            Op::Select => self.select(inst)?,
            Op::ShiftLeft | Op::ShiftRight | Op::RotateLeft => {
                let (vector, count) = (self.get(inst.left())?, self.constant(inst.right())?);
                self.operations.shift(inst.op, vector, count)?
            }
            op if op.is_unary() => {
                let operand = self.get(inst.operand())?;
                self.operations.unary(op, operand)?
            }
            op if op.is_binary() => {
                let (left, right) = self.pair(inst.left(), inst.right())?;
                if op.is_comparison() {
                    self.operations.compare(op, left, right)?
                } else {
                    self.operations.binary(op, left, right)?
                }
            }
            _ => return None,
        };
        Some(if inst.ty == Type::Bool { vector } else { Vector { lane: inst.ty, ..vector } })
    }

    /// Two masks may differ in width.
    fn pair(&mut self, left: Value, right: Value) -> Option<(Vector, Vector)> {
        let (left, right) = (self.get(left)?, self.get(right)?);
        Some((left, self.operations.convert(right, left.lane)?))
    }

    fn select(&mut self, inst: Inst) -> Option<Vector> {
        let mask = self.get(inst.condition())?;
        if self.constant(inst.if_false()) == Some(0) {
            let kept = self.get(inst.if_true())?;
            return self.operations.keep(mask, kept);
        }
        let (if_true, if_false) = self.pair(inst.if_true(), inst.if_false())?;
        self.operations.select(mask, if_true, if_false)
    }
}
