//! The test, before a vector loop, that running its rounds side by side changes nothing that they read or write.

use super::survey::{Pair, Survey};
use crate::ir::{Op, Type, Value};
use crate::opt::emit::Emitter;

/// Emits whether `pair` is safe. Each of `starts` is where that access is in the first of `count` rounds.
pub fn emit_is_safe(
    out: &mut Emitter,
    survey: &Survey,
    starts: &[Value],
    pair: Pair,
    lanes: u32,
    count: Value,
) -> Value {
    let [earlier, later] = [pair.0, pair.1].map(|number| out.convert(starts[number], Type::U64));
    if survey.move_together(pair) {
        // The later access must not be ahead by less than a vector.
        let (low, high) = if survey.descends { (later, earlier) } else { (earlier, later) };
        let ahead = out.binary(Op::Sub, high, low);
        let beyond_zero = out.with_constant(Op::Sub, ahead, 1);
        return out.with_constant(
            Op::GreaterEqual,
            beyond_zero,
            (lanes * survey.accesses[pair.0].place.size - 1).into(),
        );
    }
    let [(low, high), (other_low, other_high)] = [(pair.0, earlier), (pair.1, later)].map(|(number, start)| {
        let (access, size) = (survey.accesses[number], survey.accesses[number].place.size.into());
        let bytes =
            if access.is_fixed { out.constant(Type::U64, size) } else { out.with_constant(Op::Mul, count, size) };
        if survey.descends {
            let end = out.with_constant(Op::Add, start, size);
            (out.binary(Op::Sub, end, bytes), end)
        } else {
            (start, out.binary(Op::Add, start, bytes))
        }
    });
    let (is_before, is_after) =
        (out.binary(Op::LessEqual, high, other_low), out.binary(Op::LessEqual, other_high, low));
    out.binary(Op::Or, is_before, is_after)
}
