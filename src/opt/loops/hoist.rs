//! `hoist`: moves an instruction out to just before the outermost loop that does not change it.
//!
//! One that may trap, or that reads an element, leaves only from a loop's first block, which runs whenever the loop is
//! entered, and only past instructions whose order with it cannot be observed.

use crate::ir::{BlockId, Editor, Effect, Function, Inst, Loop, Module, Op, Table, Value, id, index};
use crate::opt::alias::{self, Classes};
use crate::opt::analyses::Analyses;
use crate::opt::outcome::Outcome;

/// How many loops, from the outermost that an instruction may leave, are tried for a preheader.
const LOOPS_TRIED: usize = 2;

#[derive(Default)]
pub struct Scratch {
    /// The loops around the current block, outermost first.
    open: Vec<Loop>,
    loop_writes: Vec<Classes>,
    /// For each hoisted instruction, in order, the index of the instruction that it now stands before.
    new_places: Table<Inst, u32>,
}

/// What an instruction would pass on its way out of a loop's first block. Each holds back more than the one before.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Passed {
    Nothing,
    /// All index traps look alike, so one may pass another.
    IndexCheck,
    Anything,
}

pub fn run(
    function: &mut Function,
    editor: &mut Editor,
    analyses: &mut Analyses,
    scratch: &mut Scratch,
    module: &Module,
) -> Outcome {
    if !analyses.need_loops(editor, function) {
        return Outcome::Done;
    }
    let (old_count, mut leftovers) = (function.insts.len(), 0);
    scratch.open.clear();
    // This cannot wait until a load needs it: by then a store's operands may have moved, and left no type behind.
    if function.has_any(&[Op::LoadElement, Op::LoadGlobal]) {
        alias::find_loop_writes(module, function, &analyses.loops, &mut scratch.loop_writes);
    }
    scratch.new_places.clear();
    for at in 0..function.layout.len() {
        let block = function.layout[at];
        analyses.loops.track(&mut scratch.open, block);
        let Some(&innermost) = scratch.open.last() else { continue };
        let last_latch = analyses.cfg.predecessors(innermost.header).last().copied().unwrap_or(block);
        let always_runs = analyses.dominators.dominates(block, last_latch);
        let mut passed = if block == innermost.header { Passed::Nothing } else { Passed::Anything };
        // Whether nothing so far in the header could stop an element load from running.
        let mut is_unchecked = block == innermost.header;
        for value in function.blocks[block].values() {
            editor.resolve_operands(function, value);
            let inst = function.insts[value];
            let is_check = matches!(inst.op, Op::CheckIndex | Op::CheckBound);
            let only_innermost = scratch.open.len() - 1;
            let outermost = match inst.op.effect() {
                // A comparison is made again where its flags are needed, so moving it gains nothing.
                _ if inst.op == Op::Nop || inst.op.is_comparison() => continue,
                Effect::Pure | Effect::Traps if !function.may_trap(inst) => {
                    (always_runs || inst.op.is_static_address()).then_some(0)
                }
                Effect::Traps => {
                    (passed <= if is_check { Passed::IndexCheck } else { Passed::Nothing }).then_some(only_innermost)
                }
                _ if (inst.op == Op::LoadGlobal && always_runs) || (inst.op == Op::LoadElement && is_unchecked) => {
                    let reads = alias::reads(module, function, inst);
                    let changing =
                        scratch.open.partition_point(|it| scratch.loop_writes[it.number as usize] & reads != 0);
                    Some(changing.max(if inst.op == Op::LoadGlobal { 0 } else { only_innermost }))
                }
                _ => None,
            };
            if let Some(anchor) =
                outermost.and_then(|it| scratch.destination(function, analyses, block, inst, it, old_count))
            {
                let hoisted = editor.insert(function, anchor, inst);
                scratch.new_places.push(index(anchor) as u32);
                editor.replace(function, value, hoisted);
                // Each arm of a branch may bring its own copy.
                leftovers += usize::from(inst.op.is_static_address());
            } else if is_check {
                (passed, is_unchecked) = (if passed == Passed::Anything { passed } else { Passed::IndexCheck }, false);
            } else if !function.is_removable(inst) {
                passed = Passed::Anything;
                is_unchecked &= inst.op.effect() == Effect::Writes;
            }
        }
    }
    if editor.has_changes() {
        editor.commit_instructions(function);
    }
    Outcome::Leftovers(leftovers)
}

impl Scratch {
    /// The instruction to put `inst` before, if it can leave one of `open[outermost..]`.
    fn destination(
        &self,
        function: &Function,
        analyses: &Analyses,
        block: BlockId,
        inst: Inst,
        outermost: usize,
        old_count: usize,
    ) -> Option<Value> {
        let place = |operand: Value| match index(operand).checked_sub(old_count) {
            Some(hoisted) => self.new_places[id(hoisted as u32)],
            None => index(operand) as u32,
        };
        let latest = inst.operands().map(place).max().unwrap_or(0);
        if latest >= function.blocks[self.open.last()?.header].start {
            return None;
        }
        let outermost = outermost.max(self.open.partition_point(|it| function.blocks[it.header].start <= latest));
        self.open.iter().skip(outermost).take(LOOPS_TRIED).find_map(|left| {
            let is_entered_once = |&preheader: &BlockId| {
                analyses.dominators.parent(left.header) == preheader
                    && analyses.dominators.dominates(left.header, block)
            };
            Some(function.blocks[left.preheader.filter(is_entered_once)?].terminator())
        })
    }
}
