//! Joins a short-lived result with the short-lived operand that it overwrites, so that a *chain* of operations works
//! in one register, and chooses it once.

use std::hint::select_unpredictable;

use super::web::Webs;
use crate::ir::{Function, Op, Value, index};

/// A chain that got no register would work in memory, and a longer one might get none.
const MOST_POSITIONS: u32 = 16;

#[inline(never)]
pub fn join_chains(function: &Function, steps: &[Value], webs: &mut Webs) {
    let earlier_count = webs.joined.len();
    let Webs { webs: all, ranges, joined } = webs;
    let (all, ranges, insts) = (all.as_mut_slice(), ranges.as_mut_slice(), function.all_insts());
    // Equal lengths spare half the tests of bounds.
    let ranges = &mut ranges[..all.len()];
    for &value in steps {
        let (web, range) = (&all[index(value)], ranges[index(value)]);
        if (web.range_count != 1) | (range.end.wrapping_sub(range.start) >= MOST_POSITIONS) {
            continue;
        }
        let leader_of = |operand: u32| all[operand as usize].leader as usize;
        let ends_here = |head: usize| (all[head].range_count == 1) & (ranges[head].end == range.start);
        let [first, second] = web.input_hints.map(leader_of);
        let head = select_unpredictable(ends_here(first), first, second);
        // An import's slot must not be written, and an address may have no place at all.
        let may_be_overwritten = || !insts[head].op.is_among(&[Op::Param, Op::GlobalAddress, Op::StringAddress]);
        if ends_here(head)
            && range.end - ranges[head].start <= MOST_POSITIONS
            && insts[head].ty == insts[index(value)].ty
            && may_be_overwritten()
        {
            ranges[head].end = range.end;
            let (web, chain) = (*web, &mut all[head]);
            (chain.weight, chain.user_hint) = (chain.weight + web.weight, web.user_hint);
            chain.abi_hint = if web.abi_hint.is_register() { web.abi_hint } else { chain.abi_hint };
            (all[index(value)].leader, all[index(value)].range_count) = (head as u32, 0);
            joined.push(value);
        }
    }
    for &value in &joined[..earlier_count] {
        all[index(value)].leader = all[all[index(value)].leader as usize].leader;
    }
}
