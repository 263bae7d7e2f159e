//! The values that a step reads, once the schedule has folded others into it.

use super::web::spare_value;
use crate::ir::{Function, Inst, index};
use crate::target::x86::location::Location;

/// Visits each operand of `user` that is not folded, and those of each that is. Folds go only a few levels deep.
#[inline(always)]
pub fn for_each_read(
    function: &Function,
    location: impl Fn(u32) -> Location + Copy,
    user: &Inst,
    visit: &mut impl FnMut(u32),
) {
    let (first, second) = user.operand_pair(spare_value(function));
    let is_folded = |operand: u32| matches!(location(operand), Location::FLAGS | Location::FOLDED);
    if user.op.is_binary() && !is_folded(first) && !is_folded(second) {
        visit(first);
        visit(second);
    } else {
        for_each_operand(function, location, user, visit);
    }
}

#[inline(never)]
fn for_each_operand(
    function: &Function,
    location: impl Fn(u32) -> Location + Copy,
    user: &Inst,
    visit: &mut impl FnMut(u32),
) {
    function.for_each_operand(*user, |operand| match location(index(operand) as u32) {
        Location::FLAGS | Location::FOLDED => for_each_operand(function, location, &function.insts[operand], visit),
        _ => visit(index(operand) as u32),
    });
}
