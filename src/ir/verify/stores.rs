//! Every variable with no value on entry is stored before it is loaded, or passed on to the next region.

use super::verdict::{Verdict, ensure};
use crate::ir::{Block, BlockId, Cfg, Dominators, Function, Op, Table, Value, Variable, VariableId};

/// The searches could take variables × blocks, so they give up after this many steps for each instruction. Lowered
/// code needs less than one.
const STEPS_PER_INSTRUCTION: usize = 64;

#[derive(Default)]
pub struct Stores {
    /// The first and the latest block that store each variable, in the order of the `Cfg`.
    stored_in: Table<Variable, Option<(BlockId, BlockId)>>,
    /// The stores, and the loads that no one store is seen to dominate.
    events: Vec<(VariableId, Event)>,
    /// For each block, the last variable known to be stored by its end.
    settled: Table<Block, Option<VariableId>>,
    pending: Vec<BlockId>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Event {
    Store(BlockId),
    Load(Value, BlockId),
}

impl Stores {
    pub fn check(&mut self, function: &Function, cfg: &Cfg, dominators: &Dominators) -> Verdict {
        self.collect(function, cfg, dominators);
        self.events.sort_unstable();
        self.settled.reset(function.blocks.len(), None);
        let mut steps = function.insts.len() * STEPS_PER_INSTRUCTION;
        for &(variable, event) in &self.events {
            let (load, block) = match event {
                Event::Store(block) => {
                    self.settled[block] = Some(variable);
                    continue;
                }
                Event::Load(load, block) => (load, block),
            };
            self.pending.clear();
            self.pending.push(block);
            while let Some(block) = self.pending.pop() {
                ensure!(block != Function::ENTRY, load, "this variable may be loaded before it is stored");
                let predecessors = cfg.predecessors(block);
                let Some(left) = steps.checked_sub(predecessors.len()) else { return Ok(()) };
                steps = left;
                let is_open = |from: &&BlockId| self.settled[**from].replace(variable) != Some(variable);
                self.pending.extend(predecessors.iter().filter(is_open));
            }
        }
        Ok(())
    }

    fn collect(&mut self, function: &Function, cfg: &Cfg, dominators: &Dominators) {
        self.stored_in.reset(function.variables.len(), None);
        self.events.clear();
        for &block in &cfg.order {
            for at in function.blocks[block].values() {
                let (op, variable) = (function.insts[at].op, function.insts[at].variable());
                if op == Op::NextRegion {
                    let passed_on = function.variables.iter().filter(|(_, it)| it.is_live_out && !it.is_live_in);
                    self.events.extend(
                        passed_on
                            .filter(|&(variable, _)| self.stored_in[variable].is_none_or(|(_, last)| last != block))
                            .map(|(variable, _)| (variable, Event::Load(at, block))),
                    );
                }
                if !matches!(op, Op::Load | Op::Store) || function.has_start_value(variable) {
                    continue;
                }
                let stored_in = &mut self.stored_in[variable];
                if op == Op::Store {
                    *stored_in = Some((stored_in.map_or(block, |(first, _)| first), block));
                    self.events.push((variable, Event::Store(block)));
                } else if !stored_in.is_some_and(|(first, last)| last == block || dominators.dominates(first, block)) {
                    self.events.push((variable, Event::Load(at, block)));
                }
            }
        }
    }
}
