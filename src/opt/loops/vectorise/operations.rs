//! Builds each operation on vectors from those that the target has.

use smallvec::SmallVec;

use crate::ir::{Inst, Intrinsic, Lanes, Op, Type, Value, id};
use crate::opt::emit::Emitter;
use crate::target::Vectors;

/// More would not all get registers.
const MOST_FIXED: usize = 16;

/// A value, and the type of its lanes. Those of a bool are a mask, as wide as that type.
#[derive(Clone, Copy, PartialEq)]
pub struct Vector {
    pub value: Value,
    pub lane: Type,
    /// Whether it is made before the loop.
    pub is_fixed: bool,
}

/// Each method fails if the target lacks what it needs.
pub struct Operations<'a, 'b> {
    /// Without it nothing is written, and the values mean nothing: that shows whether a loop can be done, and its cost.
    pub out: Option<&'a mut Emitter<'b>>,
    pub target: Vectors,
    pub count: u8,
    /// Where what does not change in the loop goes.
    pub entrance: Value,
    /// The instructions so far, other than those.
    pub cost: usize,
    /// The most bytes in a lane so far.
    pub widest: u32,
    /// The fixed vectors so far, each with the instruction that makes it, so that each takes one register.
    pub fixed: SmallVec<[(Inst, Vector); MOST_FIXED]>,
}

impl Operations<'_, '_> {
    pub fn lanes(&self, ty: Type) -> Lanes {
        Lanes { ty, count: self.count }
    }

    pub fn add(&mut self, inst: Inst, lane: Type) -> Vector {
        (self.cost, self.widest) = (self.cost + 1, self.widest.max(lane.size()));
        let inst = inst.on_lanes(self.lanes(lane));
        Vector { value: self.out.as_mut().map_or(id(0), |out| out.add_as_is(inst)), lane, is_fixed: false }
    }

    /// As [`Operations::add`], but before the loop if the operands are fixed.
    fn add_where(&mut self, is_fixed: bool, inst: Inst, lane: Type) -> Vector {
        if is_fixed {
            self.fixed(inst.on_lanes(self.lanes(lane)), |this| this.add(inst, lane))
        } else {
            self.add(inst, lane)
        }
    }

    /// The vector that `key` stands for, which `write` makes if it is new.
    fn fixed(&mut self, key: Inst, write: impl FnOnce(&mut Self) -> Vector) -> Vector {
        if let Some(&(_, known)) = self.fixed.iter().find(|&&(old, _)| old == key) {
            return known;
        }
        let vector = Vector { is_fixed: true, ..self.once(write) };
        self.fixed.extend((self.fixed.len() < MOST_FIXED).then_some((key, vector)));
        vector
    }

    /// Has `write` add its instructions before the loop.
    pub fn once<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let (cost, entrance) = (self.cost, self.entrance);
        let anchor = self.out.as_mut().map(|out| std::mem::replace(&mut out.anchor, entrance));
        let result = write(self);
        self.cost = cost;
        self.out.as_mut().zip(anchor).into_iter().for_each(|(out, anchor)| out.anchor = anchor);
        result
    }

    /// What `write` makes of scalars.
    pub fn scalar(&mut self, write: impl FnOnce(&mut Emitter) -> Value) -> Value {
        self.out.as_mut().map_or(id(0), |out| write(out))
    }

    /// `scalar`, which is known before the loop, in every lane.
    pub fn fill(&mut self, scalar: Value, lane: Type) -> Vector {
        self.add_where(true, Inst::unary(Op::Convert, Type::Vector, scalar), lane)
    }

    pub fn constant(&mut self, lane: Type, bits: u64) -> Vector {
        self.fixed(Inst::constant(lane, lane.wrap(bits)), |this| {
            let scalar = this.scalar(|out| out.constant(lane, bits));
            this.add(Inst::unary(Op::Convert, Type::Vector, scalar), lane)
        })
    }

    /// The numbers from zero up, or down to zero.
    pub fn lane_numbers(&mut self, lane: Type, descend: bool) -> Option<Vector> {
        let count = u64::from(self.count);
        let numbers = (0..count).map(|at| if descend { at } else { count - 1 - at });
        let bytes = (count <= 8).then(|| numbers.fold(0, |bytes, number| bytes << u8::BITS | number))?;
        let value = self.scalar(|out| {
            let packed = out.constant(Type::U64, bytes);
            out.add_as_is(Inst::unary(Op::Convert, Type::Vector, packed).on_lanes(Lanes { ty: Type::U64, count: 1 }))
        });
        self.convert(Vector { value, lane: Type::U8, is_fixed: true }, lane)
    }

    /// On lanes of the type of `left`.
    pub fn binary(&mut self, op: Op, left: Vector, right: Vector) -> Option<Vector> {
        let has = op.is_among(&[Op::And, Op::Or, Op::Xor]) || (self.target.has)(op, left.lane);
        has.then(|| {
            self.add_where(
                left.is_fixed && right.is_fixed,
                Inst::binary(op, Type::Vector, left.value, right.value),
                left.lane,
            )
        })
    }

    fn with_constant(&mut self, op: Op, left: Vector, bits: u64) -> Option<Vector> {
        let right = self.constant(left.lane.unsigned(), bits);
        self.binary(op, left, right)
    }

    pub fn shift(&mut self, op: Op, vector: Vector, count: u64) -> Option<Vector> {
        let count = count % u64::from(vector.lane.bits());
        if op == Op::RotateLeft {
            let vector = Vector { lane: vector.lane.unsigned(), ..vector };
            let up = self.shift(Op::ShiftLeft, vector, count)?;
            let down = self.shift(Op::ShiftRight, vector, u64::from(vector.lane.bits()) - count)?;
            return self.binary(Op::Or, up, down);
        }
        let count = self.scalar(|out| out.constant(Type::I32, count));
        (self.target.has)(op, vector.lane)
            .then(|| self.add(Inst::binary(op, Type::Vector, vector.value, count), vector.lane))
    }

    pub fn unary(&mut self, op: Op, vector: Vector) -> Option<Vector> {
        let sign = 1 << (vector.lane.bits() - 1);
        match (op, vector.lane.is_float()) {
            (Op::Not | Op::Complement, _) => self.with_constant(Op::Xor, vector, u64::MAX),
            (Op::Negate, true) => self.with_constant(Op::Xor, vector, sign),
            (Op::Abs, true) => self.with_constant(Op::And, vector, !sign),
            (Op::Negate, false) => {
                let zero = self.constant(vector.lane, 0);
                self.binary(Op::Sub, zero, vector)
            }
            _ => (self.target.has)(op, vector.lane)
                .then(|| self.add(Inst::unary(op, Type::Vector, vector.value), vector.lane)),
        }
    }

    /// Gives a mask.
    pub fn compare(&mut self, op: Op, left: Vector, right: Vector) -> Option<Vector> {
        let signed = |vector: Vector| Vector { lane: vector.lane.signed(), ..vector };
        let mask = match (op, left.lane.is_float()) {
            (Op::Greater | Op::GreaterEqual, true) | (Op::Less, false) => self.compare(op.swapped()?, right, left)?,
            (_, true) | (Op::Equal, _) => self.binary(op, left, right)?,
            (Op::Greater, _) if left.lane.is_signed() => self.binary(op, left, right)?,
            (Op::Greater, _) => {
                let sign = 1 << (left.lane.bits() - 1);
                let (left, right) =
                    (self.with_constant(Op::Xor, left, sign)?, self.with_constant(Op::Xor, right, sign)?);
                self.binary(op, signed(left), right)?
            }
            _ => {
                let opposite = self.compare(op.inverted()?, left, right)?;
                self.unary(Op::Not, opposite)?
            }
        };
        Some(signed(mask))
    }

    pub fn convert(&mut self, vector: Vector, to: Type) -> Option<Vector> {
        let from = vector.lane;
        if from == to || (from.is_integer() && to.is_integer() && from.size() == to.size()) {
            return Some(Vector { lane: to, ..vector });
        } else if to.is_float() && from.size() < Type::I32.size() {
            let whole = self.convert(vector, Type::I32)?;
            return self.convert(whole, to);
        }
        let inst = Inst::convert_lanes(vector.value, from, self.lanes(to));
        (self.target.converts)(from, to).then(|| self.add_where(vector.is_fixed, inst, to))
    }

    /// Keeps the lanes of `vector` where `mask` is true, and clears the others.
    pub fn keep(&mut self, mask: Vector, vector: Vector) -> Option<Vector> {
        let mask = self.convert(mask, vector.lane.signed())?;
        self.binary(Op::And, vector, mask)
    }

    pub fn select(&mut self, mask: Vector, if_true: Vector, if_false: Vector) -> Option<Vector> {
        let difference = self.binary(Op::Xor, if_true, if_false)?;
        let kept = self.keep(mask, difference)?;
        self.binary(Op::Xor, kept, if_false)
    }

    /// Combines all the lanes of `vector` into a scalar. The target has `op`, since the loop uses it.
    pub fn reduce(out: &mut Emitter, op: Op, mut value: Value, mut lanes: Lanes) -> Value {
        while lanes.count > 1 {
            lanes.count /= 2;
            let upper = out.add_as_is(Inst::new_intrinsic(Intrinsic::UpperHalf, Type::Vector, value).on_lanes(lanes));
            value = out.add_as_is(Inst::binary(op, Type::Vector, value, upper).on_lanes(lanes));
        }
        out.add_as_is(Inst::unary(Op::Convert, lanes.ty, value).on_lanes(lanes).with_type(lanes.ty))
    }
}
