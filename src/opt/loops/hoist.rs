//! `hoist`: moves an instruction out to just before the outermost loop that does not change it.
//!
//! One that may trap, that reads an element or that calls a pure function leaves only if it runs whenever the loop is
//! entered, and only past instructions whose order with it cannot be observed.
//!
//! A hoisted value is live throughout its loop. Once those would fill the registers, more would only grow the frame.

use crate::ir::{BlockId, Editor, Effect, Function, Inst, Loop, Loops, Module, Op, Value, index};
use crate::opt::alias::{self, Classes};
use crate::opt::analyses::Analyses;
use crate::opt::outcome::Outcome;
use crate::opt::purity::PureFunctions;

/// How many loops, from the outermost that an instruction may leave, are tried before the innermost.
const LOOPS_TRIED: usize = 2;
/// The most hoisted integers that one loop keeps live, and the most floats.
const MOST_KEPT: u32 = 16;

#[derive(Default)]
pub struct Scratch {
    /// The loops around the current block, outermost first.
    open: Vec<Loop>,
    loop_writes: Vec<Classes>,
    /// The instructions before hoisting. Each hoisted one is appended to them, and to `hoisted`.
    old_count: usize,
    hoisted: Vec<Hoisted>,
    /// How many hoisted integers and floats each loop keeps live.
    kept: Vec<[u32; 2]>,
}

#[derive(Clone, Copy)]
struct Hoisted {
    /// The index of the instruction that it now stands before.
    place: u32,
    /// The number of the outermost loop that it left.
    left: u32,
    is_float: bool,
    need: Need,
}

/// Whether a hoisted value is live in the loop that it left, by the uses seen so far.
#[derive(Clone, Copy, PartialEq)]
enum Need {
    /// It has no result, or one that can be made again wherever it is used.
    Never,
    /// It has had no use, so it counts for now.
    Expected,
    /// Its users have left the loop too.
    Passed,
    Certain,
}

/// What an instruction would pass on its way out of a loop. Each holds back more than the one before.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Passed {
    Nothing,
    /// Index traps look alike unless they name their lines, so one may then pass another.
    IndexCheck,
    Anything,
}

pub fn run(
    function: &mut Function,
    editor: &mut Editor,
    analyses: &mut Analyses,
    scratch: &mut Scratch,
    module: &Module,
    pure: PureFunctions,
) -> Outcome {
    if !analyses.need_loops(editor, function) {
        return Outcome::Done;
    }
    let mut leftovers = 0;
    scratch.open.clear();
    // This cannot wait until a load needs it: by then a store's operands may have moved, and left no type behind.
    if function.has_any(&[Op::LoadElement, Op::LoadGlobal]) || !pure.0.is_empty() {
        alias::find_loop_writes(
            module,
            function,
            &analyses.loops,
            |inst| pure.reads(inst).is_some(),
            &mut scratch.loop_writes,
        );
    }
    scratch.old_count = function.insts.len();
    scratch.hoisted.clear();
    scratch.kept.clear();
    scratch.kept.resize(analyses.loops.all.len(), [0; 2]);
    // `is_unchecked` says whether nothing so far in the loop could stop an element load from running.
    let (mut passed, mut is_unchecked, mut last_loop) = (Passed::Anything, false, Loops::NONE);
    // The last block that an edge so far leads to. One within the loop's range may do nothing but leave.
    let mut furthest = Function::ENTRY;
    for at in 0..function.layout.len() {
        let block = function.layout[at];
        analyses.loops.track(&mut scratch.open, block);
        let Some(&innermost) = scratch.open.last() else { continue };
        let last_latch = analyses.cfg.predecessors(innermost.header).last().copied().unwrap_or(block);
        let always_runs = analyses.dominators.dominates(block, last_latch);
        let is_same_loop = std::mem::replace(&mut last_loop, innermost.number) == innermost.number;
        if block == innermost.header {
            (passed, is_unchecked, furthest) = (Passed::Nothing, true, block);
        } else if !is_same_loop {
            (passed, is_unchecked) = (Passed::Anything, false);
        }
        let is_sure = always_runs && furthest <= block;
        function.for_each_successor(block, |next| furthest = furthest.max(next));
        for value in function.blocks[block].values() {
            let inst = Editor::resolve_operands(function, value);
            let is_check = matches!(inst.op, Op::CheckIndex | Op::CheckBound);
            let only_innermost = scratch.open.len() - 1;
            let outermost = match inst.op.effect() {
                _ if inst.op == Op::Nop => continue,
                // A comparison is made again where its flags are needed, so moving it gains nothing.
                _ if inst.op.is_comparison() => None,
                Effect::Pure | Effect::Traps if !function.may_trap(inst) => {
                    (always_runs || inst.op.is_static_address()).then_some(0)
                }
                Effect::Traps => {
                    let is_anonymous = is_check && function.positions.is_empty();
                    (is_sure && passed <= if is_anonymous { Passed::IndexCheck } else { Passed::Nothing })
                        .then_some(only_innermost)
                }
                Effect::Calls => pure.reads_if_reusable(module, inst).and_then(|reads| {
                    let is_steady = scratch.loop_writes[innermost.number as usize] & reads == 0;
                    (is_sure && passed == Passed::Nothing && is_steady).then_some(only_innermost)
                }),
                _ if (inst.op == Op::LoadGlobal && always_runs)
                    || (inst.op == Op::LoadElement && is_sure && is_unchecked) =>
                {
                    let reads = alias::reads(module, function, inst);
                    let changing =
                        scratch.open.partition_point(|it| scratch.loop_writes[it.number as usize] & reads != 0);
                    Some(changing.max(if inst.op == Op::LoadGlobal { 0 } else { only_innermost }))
                }
                _ => None,
            };
            let destination = outermost.and_then(|it| scratch.destination(function, analyses, block, inst, it));
            function.for_each_operand(inst, |operand| scratch.note_use(operand, destination.map(|(left, _)| left)));
            if let Some((left, anchor)) = destination {
                // A trap names its own line. Anything else takes the loop's, so that a debugger steps in order.
                let origin = if matches!(inst.op.effect(), Effect::Traps | Effect::Calls) { value } else { anchor };
                let hoisted = editor.insert_from(function, anchor, origin, inst);
                scratch.add(inst, left, anchor);
                editor.replace(function, value, hoisted);
                // Each arm of a branch may bring its own copy.
                leftovers += usize::from(inst.op.is_static_address());
            } else if is_check {
                (passed, is_unchecked) = (if passed == Passed::Anything { passed } else { Passed::IndexCheck }, false);
            } else if !function.is_removable(inst) && !goes_forward(function, block, inst) {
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

/// Whether `inst` ends `block` by going on to later blocks.
fn goes_forward(function: &Function, block: BlockId, inst: Inst) -> bool {
    let mut stays = inst.op.is_among(&[Op::Jump, Op::Branch, Op::Switch]);
    if stays {
        function.for_each_successor(block, |next| stays &= block < next);
    }
    stays
}

impl Scratch {
    /// If `inst` can leave one of `open[outermost..]`: that loop's number, and the instruction to put it before.
    fn destination(
        &self,
        function: &Function,
        analyses: &Analyses,
        block: BlockId,
        inst: Inst,
        outermost: usize,
    ) -> Option<(u32, Value)> {
        let place = |operand: Value| self.hoisted(operand).map_or(index(operand) as u32, |hoisted| hoisted.place);
        let mut latest = 0;
        function.for_each_operand(inst, |operand| latest = latest.max(place(operand)));
        if latest >= function.blocks[self.open.last()?.header].start {
            return None;
        }
        let outermost = outermost.max(self.open.partition_point(|it| function.blocks[it.header].start <= latest));
        let innermost = self.open.iter().skip(outermost + LOOPS_TRIED).next_back();
        let tried = self.open.iter().skip(outermost).take(LOOPS_TRIED).chain(innermost);
        tried.filter(|left| self.has_room(inst, left.number)).find_map(|left| {
            let is_entered_once = |&preheader: &BlockId| {
                analyses.dominators.parent(left.header) == preheader
                    && analyses.dominators.dominates(left.header, block)
            };
            Some((left.number, function.blocks[left.preheader.filter(is_entered_once)?].terminator()))
        })
    }

    fn hoisted(&self, value: Value) -> Option<&Hoisted> {
        self.hoisted.get(index(value).checked_sub(self.old_count)?)
    }

    /// A value may take over from an operand that the loop then no longer needs.
    fn has_room(&self, inst: Inst, left: u32) -> bool {
        let is_float = inst.ty.is_float();
        let gives_way =
            |hoisted: &Hoisted| (hoisted.need, hoisted.left, hoisted.is_float) == (Need::Expected, left, is_float);
        let takes_over = inst.operands().any(|operand| self.hoisted(operand).is_some_and(gives_way));
        !inst.takes_place() || self.kept[left as usize][usize::from(is_float)] < MOST_KEPT + u32::from(takes_over)
    }

    fn add(&mut self, inst: Inst, left: u32, anchor: Value) {
        let (is_float, need) = (inst.ty.is_float(), if inst.takes_place() { Need::Expected } else { Need::Never });
        self.kept[left as usize][usize::from(is_float)] += u32::from(need == Need::Expected);
        self.hoisted.push(Hoisted { place: index(anchor) as u32, left, is_float, need });
    }

    /// `user_left` is the loop that the user of `operand` leaves, if any.
    #[inline]
    fn note_use(&mut self, operand: Value, user_left: Option<u32>) {
        let Some(hoisted) = index(operand).checked_sub(self.old_count).map(|at| &mut self.hoisted[at]) else { return };
        let kept = &mut self.kept[hoisted.left as usize][usize::from(hoisted.is_float)];
        match (hoisted.need, user_left == Some(hoisted.left)) {
            (Need::Expected, true) => (hoisted.need, *kept) = (Need::Passed, *kept - 1),
            (Need::Expected, false) => hoisted.need = Need::Certain,
            (Need::Passed, false) => (hoisted.need, *kept) = (Need::Certain, *kept + 1),
            _ => {}
        }
    }
}
