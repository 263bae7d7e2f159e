//! Joins each phi with those of its inputs that are never live at the same time, busiest edges first.

use std::cmp::Reverse;

use super::schedule::Schedule;
use super::web::{LiveRange, NIL, Webs};
use crate::ir::{Function, Value, id, index, push_if};

/// Joining costs a step for each range, so webs with more than this many are joined only while a budget lasts.
const ALWAYS_JOINED_RANGES: u32 = 32;
const BUDGET_PER_POSITION: u32 = 4;
const BASE_BUDGET: u32 = 50_000;

#[derive(Default)]
pub struct Coalescer {
    /// The bits of an edge's frequency, which order as the numbers do, then the phi and its input.
    copies: Vec<(Reverse<u32>, Value, Value)>,
    /// The ranges of the web being made, and the nodes of the two old lists that can hold them.
    merged: Vec<(u32, u32)>,
    nodes: Vec<u32>,
}

impl Coalescer {
    /// Says whether the budget lasted.
    pub fn run(&mut self, function: &Function, schedule: &Schedule, webs: &mut Webs) -> bool {
        self.copies.clear();
        for &phi in &schedule.phis {
            for input in &function.phi_inputs[function.insts[phi].run()] {
                let frequency = schedule.blocks[input.from].frequency;
                webs.webs[phi].weight += frequency;
                let input = id(webs.webs[input.value].leader);
                let needs_place = (webs.webs[input].range_count > 0) & !function.insts[input].op.is_static_address();
                push_if(&mut self.copies, (Reverse(frequency.to_bits()), phi, input), needs_place);
            }
        }
        self.copies.sort_unstable();
        let mut budget = BASE_BUDGET.saturating_add(BUDGET_PER_POSITION.saturating_mul(schedule.position_count));
        let mut has_lasted = true;
        for at in 0..self.copies.len() {
            let (Reverse(frequency), phi, input) = self.copies[at];
            let (one, other) = (webs.leader(phi), webs.leader(input));
            let (first, second) = (one.min(other), one.max(other));
            if first != second {
                let cost =
                    (webs.webs[first].range_count + webs.webs[second].range_count).saturating_sub(ALWAYS_JOINED_RANGES);
                let is_affordable = cost <= budget;
                budget -= if is_affordable { cost } else { 0 };
                has_lasted &= is_affordable;
                if !(is_affordable && self.join(webs, first, second)) {
                    (webs.webs[one].input_hints[0], webs.webs[other].user_hint) =
                        (index(other) as u32, index(one) as u32);
                    continue;
                }
            }
            // The move is gone, wherever the web lives. It was weighed twice: for the input and for the phi.
            webs.webs[first].weight -= 2.0 * f32::from_bits(frequency);
        }
        webs.flatten();
        has_lasted
    }

    /// Makes `first`, the earlier value, the leader of both webs, unless they overlap.
    fn join(&mut self, webs: &mut Webs, first: Value, second: Value) -> bool {
        self.merged.clear();
        self.nodes.clear();
        let mut cursors = [index(first) as u32, index(second) as u32];
        while cursors != [NIL; 2] {
            let start_of = |cursor: u32| webs.ranges.get(cursor as usize).map_or(NIL, |range| range.start);
            let side = usize::from(start_of(cursors[1]) < start_of(cursors[0]));
            let LiveRange { start, end, next } = webs.ranges[cursors[side] as usize];
            let node = std::mem::replace(&mut cursors[side], next);
            if node as usize != index(first) {
                self.nodes.push(node);
            }
            match self.merged.last_mut() {
                Some((_, last_end)) if *last_end > start => return false,
                Some((_, last_end)) if *last_end == start => *last_end = end,
                _ => self.merged.push((start, end)),
            }
        }
        let mut node = index(first) as u32;
        for (at, &(start, end)) in self.merged.iter().enumerate() {
            let next = if at + 1 < self.merged.len() { self.nodes[at] } else { NIL };
            webs.ranges[std::mem::replace(&mut node, next) as usize] = LiveRange { start, end, next };
        }
        let absorbed = webs.webs[second];
        (webs.webs[second].leader, webs.webs[second].range_count) = (index(first) as u32, 0);
        webs.joined.push(second);
        let web = &mut webs.webs[first];
        web.range_count = self.merged.len() as u32;
        web.weight += absorbed.weight;
        if !web.abi_hint.is_register() {
            web.abi_hint = absorbed.abi_hint;
        }
        web.input_hints = web.input_hints.min(absorbed.input_hints);
        web.user_hint = web.user_hint.min(absorbed.user_hint);
        true
    }
}
