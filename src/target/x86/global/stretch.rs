//! Finds the *stretches*, runs of blocks in which no loop begins or ends, that have more floats than registers.

use std::ops::Range;

use super::schedule::Schedule;
use super::web::Webs;
use crate::ir::{Function, Loops, id, index};

const FEWEST_STEPS: usize = 64;
/// Short blocks are branches, whose values have holes in their lives that only the priority allocator can use.
const FEWEST_STEPS_PER_BLOCK: usize = 12;
/// The mean number of live floats from which a stretch is crowded.
const LEAST_PRESSURE: u64 = 8;
/// The pressure is judged from about this many instructions.
const SAMPLE_COUNT: usize = 48;

#[derive(Clone)]
pub struct Stretch {
    pub blocks: Range<u32>,
    /// Its part of [`Schedule::steps`].
    pub steps: Range<usize>,
    pub positions: Range<u32>,
}

pub fn find_crowded(function: &Function, loops: &Loops, schedule: &Schedule, webs: &Webs, found: &mut Vec<Stretch>) {
    found.clear();
    let mut consider = |blocks: Range<u32>, steps: Range<usize>| {
        if steps.len() >= FEWEST_STEPS.max(FEWEST_STEPS_PER_BLOCK * blocks.len()) {
            let positions = schedule.blocks[id(blocks.start)].start..schedule.blocks[id(blocks.end - 1)].end;
            found.extend(Some(Stretch { blocks, steps, positions }).filter(|it| is_crowded(function, webs, it)));
        }
    };
    let (block_count, mut first, mut steps) = (function.blocks.len() as u32, 0, 0..0);
    if schedule.has_loops {
        let loop_of = |block: u32| loops.around(id(block)).map(|around| around.number);
        for block in 0..block_count {
            if loop_of(block) != loop_of(first) {
                consider(first..block, steps.clone());
                (first, steps.start) = (block, steps.end);
            }
            steps.end += schedule.blocks[id(block)].step_count as usize;
        }
    }
    consider(first..block_count, steps.start..schedule.steps.len());
}

fn is_crowded(function: &Function, webs: &Webs, stretch: &Stretch) -> bool {
    let values = function.blocks[id(stretch.blocks.start)].start..function.blocks[id(stretch.blocks.end - 1)].end;
    // An odd stride does not keep time with a pattern of two or four instructions.
    let stride = (values.len() / SAMPLE_COUNT) | 1;
    let floats = values.step_by(stride).map(id).filter(|&value| function.ty(value).is_float());
    let lives = floats.filter(|&value| webs.webs[value].range_count > 0).map(|value| webs.ranges[index(value)]);
    let total: u64 = lives.map(|life| u64::from(life.end.min(stretch.positions.end) - life.start)).sum();
    total * stride as u64 >= LEAST_PRESSURE * stretch.positions.len() as u64
}
