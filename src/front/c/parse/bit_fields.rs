//! A bit-field is reached by just the bytes that hold it, so that a store never touches a neighbour that is no bit-field.

use super::Parser;
use super::operand::{Operand, Place};
use crate::front::c::types::Ty;
use crate::ir::Op;

/// The offset and the type of each load or store that the bits need.
fn pieces(first: u8, width: u8) -> impl Iterator<Item = (i32, Ty)> {
    let (mut offset, end) = (0, (i32::from(first) + i32::from(width) + 7) / 8);
    std::iter::from_fn(move || {
        let size = 1 << (end - offset).checked_ilog2()?;
        offset += size;
        Some((offset - size, Ty::integer(size as u64, false)))
    })
}

impl Parser<'_> {
    /// The type that the value of a bit-field is promoted to.
    pub(super) fn type_of_bits(&self, ty: Ty, width: u8) -> Ty {
        let plain = self.types.plain(ty);
        match u32::from(width) {
            ..i32::BITS => Ty::INT,
            i32::BITS => Ty::integer(4, plain.machine().is_signed()),
            _ => plain,
        }
    }

    /// Shifts up by `count` bits, or down if that is negative.
    fn shifted(&mut self, number: Operand, count: i32) -> Operand {
        match count {
            0 => number,
            1.. => self.compute(Op::ShiftLeft, number, Operand::int(count)),
            _ => self.compute(Op::ShiftRight, number, Operand::int(-count)),
        }
    }

    /// What a bit-field of type `ty` holds, if its bits are the lowest of `number`.
    pub(super) fn cut_to_bits(&mut self, number: Operand, width: u8, ty: Ty) -> Operand {
        let is_signed = self.types.plain(ty).machine().is_signed();
        let word = Ty::integer(number.ty.machine().size().max(4).into(), is_signed);
        let (number, spare) = (self.convert(number, word), word.machine().bits() as i32 - i32::from(width));
        let cut = if is_signed {
            let raised = self.shifted(number, spare);
            self.shifted(raised, -spare)
        } else {
            self.compute(Op::And, number, Operand::constant(u64::MAX >> (64 - width), word))
        };
        self.convert(cut, self.type_of_bits(ty, width))
    }

    pub(super) fn load_bits(&mut self, place: Place, first: u8, width: u8, ty: Ty) -> Operand {
        self.require_support(ty);
        let (place, word, mut all) = (self.shared(place), if first + width > 32 { Ty::ULONG } else { Ty::UINT }, None);
        for (offset, piece) in pieces(first, width) {
            let place = self.displaced(place, offset.into());
            let loaded = Operand::value(self.load(place, piece.machine(), ty.has(Ty::VOLATILE)), piece);
            let loaded = self.convert(loaded, word);
            let bits = self.shifted(loaded, 8 * offset - i32::from(first));
            all = Some(all.map_or(bits, |all| self.compute(Op::Or, all, bits)));
        }
        self.cut_to_bits(all.expect("a bit-field has a bit"), width, ty)
    }

    /// `number` is an integer rvalue, which may be used again afterwards.
    pub(super) fn store_bits(&mut self, place: Place, first: u8, width: u8, number: Operand) {
        self.builder.share();
        let word = if first + width > 32 { Ty::ULONG } else { Ty::UINT };
        let (number, field) = (self.convert(number, word), (u128::MAX >> (128 - width)) << first);
        for (offset, piece) in pieces(first, width) {
            let (place, mask) =
                (self.displaced(place, offset.into()), piece.machine().wrap((field >> (8 * offset)) as u64));
            let mut bits = self.shifted(number, i32::from(first) - 8 * offset);
            if mask != piece.machine().max() as u64 {
                let old = Operand::value(self.load(place, piece.machine(), false), piece);
                let old = self.convert(old, word);
                let kept = self.compute(Op::And, old, Operand::constant(!mask, word));
                let new = self.compute(Op::And, bits, Operand::constant(mask, word));
                bits = self.compute(Op::Or, kept, new);
            }
            let bits = self.convert(bits, piece);
            let value = self.value(bits);
            self.store(place, value);
        }
    }
}
