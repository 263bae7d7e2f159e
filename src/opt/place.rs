//! Where in memory a load or a store is, as a base, a sum of values and a constant. Two places with the same base and
//! sum are a known distance apart.

use crate::ir::{Function, Inst, Module, Op, Type, Value, index};

/// How many values an index may add and subtract.
const MOST_TERMS: usize = 3;
/// How many instructions deep an address or an index is taken apart.
const DEEPEST: usize = 4;
/// No array is long enough for two indices to differ by this, and yet wrap around between them.
const LARGEST_ADDEND: u64 = 1 << 24;

/// The index of a value, doubled, and plus one if it is subtracted.
type Term = u32;
const NO_TERM: Term = Term::MAX;

/// All of a place but its constant.
#[derive(Clone, Copy, PartialEq)]
struct Anchor {
    /// A named array's address, or else what [forwards](Inst::forward) to the value.
    base: Inst,
    /// In order.
    terms: [Term; MOST_TERMS],
    /// The bytes that the sum of the terms counts.
    scale: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Place {
    anchor: Anchor,
    offset: i64,
    /// In bytes, as the offset is.
    pub size: u32,
}

/// Whether `inst` loads or stores one scalar, and so has a [`Place`].
#[inline]
pub fn is_access(inst: Inst) -> bool {
    inst.op.is_among(&[Op::LoadElement, Op::StoreElement, Op::LoadGlobal, Op::StoreGlobal])
}

/// What a `StoreElement` or a `StoreGlobal` writes.
#[inline]
pub fn stored_value(store: Inst) -> Option<Value> {
    match store.op {
        Op::StoreElement => Some(store.stored_element()),
        Op::StoreGlobal => Some(store.stored()),
        _ => None,
    }
}

/// The type that an access loads or stores.
#[inline]
pub fn accessed_type(function: &Function, access: Inst) -> Type {
    stored_value(access).map_or(access.ty, |value| function.ty(value))
}

/// The bytes that the index of an `Element`, a `LoadElement` or a `StoreElement` counts.
#[inline]
pub fn index_scale(function: &Function, inst: Inst) -> u32 {
    if inst.op == Op::Element { inst.element_size() } else { accessed_type(function, inst).size() }
}

/// Whether an index of type `ty` is sure to move with the terms of its sum. Arithmetic on a narrow type wraps from one
/// index in bounds to another, and so does that on a `uint` where a raw pointer reaches 4 GiB.
pub fn is_linear_index(module: &Module, ty: Type) -> bool {
    ty.is_integer() && ty.size() >= 4 && !(ty == Type::U32 && module.has_raw_pointers)
}

/// The `int` that `index` extends, as C's do, or else `index` itself.
pub fn narrowest_index(function: &Function, index: Value) -> Value {
    let inst = function.insts[index];
    let extends = inst.op == Op::Convert && inst.ty.size() == 8 && function.ty(inst.operand()) == Type::I32;
    if extends { inst.operand() } else { index }
}

impl Place {
    pub fn of(module: &Module, function: &Function, access: Inst) -> Place {
        let size = accessed_type(function, access).size();
        let mut anchor = Anchor { base: Inst::NOP, terms: [NO_TERM; _], scale: 0 };
        if access.op.is_among(&[Op::LoadGlobal, Op::StoreGlobal]) {
            anchor.base = Inst::read(Op::GlobalAddress, Type::Ptr, access.global());
            return Place { anchor, offset: 0, size };
        }
        let (mut part, mut offset) = (access, 0i64);
        for _ in 0..DEEPEST {
            let (Sum { terms, addend }, scale) = (Sum::of(module, function, part.index()), index_scale(function, part));
            if terms[0] != NO_TERM {
                if anchor.scale != 0 {
                    break;
                }
                (anchor.terms, anchor.scale) = (terms, scale);
            }
            offset += addend * i64::from(scale);
            let base = function.insts[part.base()];
            let is_named = base.op.is_static_address() || base.op == Op::ArrayAddress;
            (anchor.base, part) = (if is_named { base } else { Inst::forward(part.base()) }, base);
            if base.op != Op::Element {
                break;
            }
        }
        Place { anchor, offset, size }
    }

    /// How many bytes `other` starts after this.
    pub fn distance_to(&self, other: &Place) -> Option<i64> {
        (self.anchor == other.anchor).then(|| other.offset - self.offset)
    }

    /// Whether the two are known to share no byte.
    pub fn is_beside(&self, other: &Place) -> bool {
        self.distance_to(other).is_some_and(|after| after >= self.size.into() || -after >= other.size.into())
    }
}

struct Sum {
    terms: [Term; MOST_TERMS],
    addend: i64,
}

impl Sum {
    fn of(module: &Module, function: &Function, index: Value) -> Sum {
        let index = narrowest_index(function, index);
        let (mut sum, ty) = (Sum { terms: [NO_TERM; _], addend: 0 }, function.ty(index));
        let depth = if is_linear_index(module, ty) { DEEPEST } else { 0 };
        if let Some(bits) =
            function.constant(index).filter(|&bits| bits.wrapping_add(LARGEST_ADDEND) < 2 * LARGEST_ADDEND)
        {
            sum.addend = bits as i64;
        } else if sum.add(function, index, false, depth).is_none() {
            sum = Sum { terms: [NO_TERM; _], addend: 0 };
            sum.add(function, index, false, 0);
        }
        sum.terms.sort_unstable();
        sum
    }

    /// It fails if there are too many terms.
    fn add(&mut self, function: &Function, value: Value, is_subtracted: bool, depth: usize) -> Option<()> {
        let inst = function.insts[value];
        match inst.op {
            Op::Add | Op::Sub if depth > 0 => {
                self.add(function, inst.left(), is_subtracted, depth - 1)?;
                self.add(function, inst.right(), is_subtracted != (inst.op == Op::Sub), depth - 1)?;
            }
            Op::Const if depth > 0 && inst.ty.signed_number(inst.bits()).unsigned_abs() < LARGEST_ADDEND => {
                self.addend += inst.ty.signed_number(inst.bits()) * if is_subtracted { -1 } else { 1 };
            }
            _ => {
                *self.terms.iter_mut().find(|term| **term == NO_TERM)? =
                    2 * index(value) as u32 + u32::from(is_subtracted)
            }
        }
        Some(())
    }
}
