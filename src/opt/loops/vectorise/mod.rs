//! `vectorise`: runs several rounds of a counted loop at once, each in a lane of a vector.
//!
//! The loop is one block that cannot trap, so no trap moves. Each lane does just what its round did, and only integers
//! are summed in another order, so no result changes.

mod body;
mod front_loop;
mod operations;
mod overlap;
mod survey;
mod trips;

use self::front_loop::FrontLoop;
use self::survey::Survey;
use self::trips::Trips;
use super::induction::SimpleLoop;
use crate::ir::{Editor, Function, Inst, Module, Op, Table, Value, index};
use crate::opt::analyses::Analyses;
use crate::opt::emit::Emitter;
use crate::opt::outcome::Outcome;
use crate::opt::ssa::dead_code;
use crate::target::{Capabilities, Vectors};

const LARGEST_LOOP: usize = 160;
/// A body is repeated while it stays this short, if the loop is known to run this many times as often as it then takes.
const LARGEST_REPEATED: usize = 16;
const MOST_COPIES: u32 = 4;
const FEWEST_VECTOR_ROUNDS: u64 = 8;

#[derive(Default)]
pub struct Scratch {
    body: body::Scratch,
    /// Whether another block uses each value. It is worked out when it is first needed.
    leaves_block: Table<Inst, bool>,
}

pub fn run(
    function: &mut Function,
    editor: &mut Editor,
    analyses: &mut Analyses,
    scratch: &mut Scratch,
    dead_code: &mut dead_code::Scratch,
    module: &Module,
    capabilities: Capabilities,
) -> Outcome {
    let has_accesses = function.form.contents().may_have(&[Op::LoadElement, Op::StoreElement]);
    let Some(target) = capabilities.vectors.filter(|_| has_accesses && analyses.need_loops(editor, function)) else {
        return Outcome::Done;
    };
    scratch.leaves_block.clear();
    // Last first, so that no loop is read after its operands have been replaced.
    for whole in analyses.loops.all.iter().rev().filter(|whole| whole.latch == Some(whole.header)) {
        let the_loop = SimpleLoop::innermost(function, analyses, whole).filter(|it| it.insts.len() <= LARGEST_LOOP);
        the_loop.and_then(|the_loop| scratch.vectorise(function, editor, analyses, &the_loop, module, target));
    }
    if !editor.has_changes() {
        return Outcome::Done;
    }
    editor.commit(function);
    dead_code::run(function, dead_code);
    Outcome::Final
}

impl Scratch {
    fn vectorise(
        &mut self,
        function: &mut Function,
        editor: &mut Editor,
        analyses: &Analyses,
        the_loop: &SimpleLoop,
        module: &Module,
        target: Vectors,
    ) -> Option<()> {
        let counter = the_loop.counter(function, analyses);
        let survey = &Survey::of(module, function, the_loop, counter.as_ref())?;
        let trips = &Trips::of(function, the_loop, survey)?;
        self.body.read(function, the_loop, survey);
        // Enough lanes for any access show the widest type, and that settles their number.
        let mut front = FrontLoop { the_loop, trips, survey, target, lanes: 4, copies: 1 };
        let (_, widest) = front.try_out(function, &mut self.body).filter(|&(_, widest)| widest > 0)?;
        let iterations = counter.and_then(|counter| counter.iterations(function));
        let most_lanes = u64::from(target.bytes / widest).min(iterations.unwrap_or(u64::MAX));
        front.lanes = 1 << most_lanes.checked_ilog2().filter(|&log| log > 0)?;
        let (cost, _) = front.try_out(function, &mut self.body)?;
        let scalar_cost = the_loop.values().filter(|&it| !function.insts[it].op.is_among(&[Op::Nop, Op::Phi])).count();
        (cost < scalar_cost * usize::from(front.lanes) * 2 / 3).then_some(())?;
        while front.copies < MOST_COPIES
            && 2 * cost * front.copies as usize <= LARGEST_REPEATED
            && iterations >= Some(2 * FEWEST_VECTOR_ROUNDS * u64::from(front.copies * u32::from(front.lanes)))
        {
            front.copies *= 2;
        }

        if self.leaves_block.is_empty() {
            self.find_values_that_leave(function);
        }
        // Only the next value of a phi is known if no round is left over.
        let next_values =
            |value| survey.phis.iter().filter(|&&(phi, _)| function.phi_input(phi, the_loop.latch) == value).count();
        the_loop
            .values()
            .all(|value| !self.leaves_block[value] || function.constant(value).is_some() || next_values(value) == 1)
            .then_some(())?;
        let (anchor, leaves_block) = (the_loop.entrance(function), &self.leaves_block);
        front.write(&mut Emitter { editor, function, anchor }, &mut self.body, |value| leaves_block[value]);
        Some(())
    }

    fn find_values_that_leave(&mut self, function: &Function) {
        self.leaves_block.reset(function.insts.len(), false);
        for block in function.layout.iter().map(|&block| function.blocks[block]) {
            let mut note =
                |value: Value| self.leaves_block[value] |= !(block.start..block.end).contains(&(index(value) as u32));
            block.values().for_each(|user| function.for_each_operand(function.insts[user], &mut note));
        }
    }
}
