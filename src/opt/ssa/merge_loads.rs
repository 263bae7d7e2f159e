//! `merge-loads`: reads with one load the neighbouring elements that are shifted and combined into a wider number. If
//! the highest byte comes first, it then swaps them.

use std::ops::Range;

use smallvec::SmallVec;

use crate::ir::{Editor, Effect, Function, Inst, Module, Op, Type, Value, id, index};
use crate::opt::emit::Emitter;
use crate::opt::outcome::Outcome;
use crate::opt::place::Place;

const MOST_PIECES: usize = 8;
/// How many instructions deep the expression may be.
const DEEPEST: usize = 20;
/// The most instructions from the first load to the combined value.
const LONGEST: usize = 96;

/// A load, and how far its bits are shifted.
type Pieces = SmallVec<[(u32, Value); MOST_PIECES]>;

pub fn run(function: &mut Function, editor: &mut Editor, module: &Module) -> Outcome {
    let is_narrow_load = |inst: &Inst| (inst.op == Op::LoadElement) & is_narrow(inst.ty);
    if !function.form.contents().may_have(&[Op::LoadElement]) || !function.insts.values().any(is_narrow_load) {
        return Outcome::Done;
    }
    editor.normalise(function);
    // It goes backward, so that it meets a whole number before its parts.
    let (mut leftovers, mut end) = (0, function.insts.len());
    while let Some(at) = function.all_insts()[..end].iter().rposition(|&inst| combines(inst)) {
        let (anchor, mut pieces) = (id(at as u32), Pieces::new());
        end = at;
        if collect(function, anchor, 0..u64::BITS, DEEPEST, &mut pieces).is_some()
            && let Some((ty, is_reversed)) = merged_type(module, function, anchor, &mut pieces)
        {
            let (_, lowest) = pieces[if is_reversed { pieces.len() - 1 } else { 0 }];
            let (lowest, result) = (function.insts[lowest], function.ty(anchor));
            let out = &mut Emitter { editor, function, anchor };
            let (start, zero) =
                (out.element(lowest.base(), lowest.index(), lowest.ty.size()), out.constant(Type::I32, 0));
            let mut whole = out.add(Inst::binary(Op::LoadElement, ty, start, zero));
            if is_reversed {
                let word = out.convert(whole, if ty == Type::U16 { Type::U32 } else { ty });
                let (word_type, unused_bits) = (out.function.ty(word), out.function.ty(word).bits() - ty.bits());
                let swapped = out.add(Inst::unary(Op::SwapBytes, word_type, word));
                whole = out.with_constant(Op::ShiftRight, swapped, unused_bits.into());
            }
            function.insts[anchor] = Inst::unary(Op::Convert, result, whole);
            function.mixes_types = true;
            end = pieces.iter().fold(end, |end, &(_, load)| end.min(index(load)));
            leftovers += LONGEST;
        }
    }
    if editor.has_changes() {
        editor.commit_instructions(function);
    }
    Outcome::Leftovers(leftovers)
}

fn is_narrow(ty: Type) -> bool {
    matches!(ty, Type::I8 | Type::U8 | Type::I16 | Type::U16)
}

fn combines(inst: Inst) -> bool {
    inst.op.is_among(&[Op::Or, Op::Add, Op::Xor]) && inst.ty.is_integer()
}

/// Lists the loads that make up `value`, whose bits land in `bits` of the whole. It fails if anything else does, or if a
/// load's bits would be cut off or taken for a sign.
fn collect(function: &Function, value: Value, bits: Range<u32>, depth: usize, pieces: &mut Pieces) -> Option<()> {
    let (inst, depth) = (function.insts[value], depth.checked_sub(1)?);
    let bits = bits.start..bits.end.min(bits.start + inst.ty.bits());
    let shifted = |count: u64| (count < inst.ty.bits().into()).then(|| bits.start + count as u32..bits.end);
    match inst.op {
        _ if !inst.ty.is_integer() => None,
        _ if combines(inst) => inst.operands().try_for_each(|it| collect(function, it, bits.clone(), depth, pieces)),
        Op::ShiftLeft => collect(function, inst.left(), shifted(function.constant(inst.right())?)?, depth, pieces),
        Op::Mul => {
            let factor = function.constant(inst.right()).filter(|factor| factor.is_power_of_two())?;
            collect(function, inst.left(), shifted(factor.ilog2().into())?, depth, pieces)
        }
        Op::Convert => {
            let from = function.ty(inst.operand());
            let spreads_sign = from.is_signed() && from.size() < inst.ty.size();
            let end = if spreads_sign { bits.end.min(bits.start + from.bits() - 1) } else { bits.end };
            collect(function, inst.operand(), bits.start..end, depth, pieces)
        }
        Op::LoadElement
            if is_narrow(inst.ty) && bits.len() == inst.ty.bits() as usize && pieces.len() < MOST_PIECES =>
        {
            pieces.push((bits.start, value));
            Some(())
        }
        _ => None,
    }
}

/// The type of the one load that can stand for `pieces` at `anchor`, and whether its bytes are reversed. It puts the
/// pieces in order.
fn merged_type(module: &Module, function: &Function, anchor: Value, pieces: &mut Pieces) -> Option<(Type, bool)> {
    pieces.sort_unstable();
    let place = |load| Place::of(module, function, function.insts[load]);
    let (lowest, mut bytes) = (place(pieces[0].1), 0);
    let is_reversed = lowest.distance_to(&place(pieces.get(1)?.1)) == Some(-1);
    for &(shift, load) in pieces.iter() {
        let distance =
            if is_reversed { (function.ty(load).size() == 1).then_some(-i64::from(bytes))? } else { bytes.into() };
        (shift == bytes * u8::BITS && lowest.distance_to(&place(load)) == Some(distance)).then_some(())?;
        bytes += function.ty(load).size();
    }
    let between = &function.all_insts()[pieces.iter().map(|&(_, load)| index(load)).min()?..index(anchor)];
    let is_quiet = |inst: &Inst| matches!(inst.op.effect(), Effect::Pure | Effect::Reads | Effect::Traps);
    let ty = [Type::U16, Type::U32, Type::U64].into_iter().find(|ty| ty.size() == bytes)?;
    (bytes <= function.ty(anchor).size() && between.len() <= LONGEST && between.iter().all(is_quiet))
        .then_some((ty, is_reversed))
}
