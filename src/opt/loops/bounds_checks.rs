//! `bounds-checks`: removes a check that the ranges of its operands show to pass, and a branch that they decide. Where
//! they show that a dividend is not negative, a division by a constant becomes one without a sign.

use super::ranges::Facts;
use crate::ir::{BlockId, Editor, Function, Inst, Op, Type, Value};
use crate::opt::analyses::Analyses;
use crate::opt::emit::Emitter;
use crate::opt::outcome::Outcome;
use crate::opt::quick::simplify_branches::fold_terminators;

/// In a longer function, only the branches within loops are worth a question.
const LONGEST_ASKED_THROUGHOUT: usize = 56;

#[derive(Default)]
pub struct Scratch {
    /// Those that need no sign. They keep it until the walk is over, as their ranges are read from them.
    divisions: Vec<Value>,
}

pub fn run(
    function: &mut Function,
    editor: &mut Editor,
    analyses: &mut Analyses,
    facts: &mut Facts,
    scratch: &mut Scratch,
) -> Outcome {
    let has_checks = function.has_any(&[Op::CheckIndex, Op::CheckBound]);
    let is_short = function.insts.len() <= LONGEST_ASKED_THROUGHOUT;
    let has_loops = analyses.need_loops(editor, function);
    if !(has_checks || has_loops || (is_short && function.layout.len() > 2)) {
        return Outcome::Done;
    }
    analyses.need_dominators(editor, function);
    facts.begin(function);
    let (mut leftovers, mut has_decided) = (0, false);
    for at in 0..function.layout.len() {
        let block = function.layout[at];
        let is_hot = is_short || analyses.loops.around(block).is_some();
        facts.enter(function, analyses, block);
        for value in function.blocks[block].values().filter(|_| has_checks || is_hot) {
            let inst = function.insts[value];
            match inst.op {
                Op::CheckIndex | Op::CheckBound if passes(function, analyses, facts, block, inst) => {
                    function.insts[value] = Inst::NOP;
                    leftovers += usize::from(function.insts[inst.length()].op != Op::Const);
                }
                Op::Div | Op::Rem
                    if inst.ty.is_signed()
                        && (has_checks || has_loops)
                        && function.constant(inst.right()).is_some_and(|divisor| divisor as i64 > 0)
                        && facts.ask(function, analyses, block).is_not_negative(inst.left()) =>
                {
                    scratch.divisions.push(value);
                }
                Op::Branch if is_hot && let Some(target) = decide(function, analyses, facts, block, inst) => {
                    // Both edges stay until the walk is over, as the analyses have them.
                    let answer = function.new_constant(Type::Bool, (target == inst.target()).into());
                    function.insts[value].set_value(0, answer);
                    has_decided = true;
                }
                _ => {}
            }
        }
    }
    while let Some(anchor) = scratch.divisions.pop() {
        drop_sign(&mut Emitter { editor, function, anchor });
    }
    if has_decided {
        fold_terminators(function);
        editor.commit(function);
        return Outcome::Reshaped;
    } else if editor.has_changes() {
        editor.commit_instructions(function);
    }
    Outcome::Leftovers(leftovers)
}

/// If it is not known that `check` passes, that is known from here on.
fn passes(function: &Function, analyses: &Analyses, facts: &mut Facts, block: BlockId, check: Inst) -> bool {
    let (index, length, is_strict) = (check.checked(), check.length(), check.op == Op::CheckIndex);
    facts.note_not_negative(function, analyses, block, length);
    let ask = || facts.ask(function, analyses, block);
    let passes = ask().is_not_negative(index) && ask().is_within(index, length, -i128::from(is_strict));
    if !passes {
        facts.note_not_negative(function, analyses, block, index);
        facts.note(function, analyses, block, (if is_strict { Op::Less } else { Op::LessEqual }, index, length));
    }
    passes
}

/// Where a branch is sure to go. Those that enter a loop or close one stay, as they tell how often it runs.
fn decide(function: &Function, analyses: &Analyses, facts: &Facts, block: BlockId, branch: Inst) -> Option<BlockId> {
    let test = function.edge_test(block, branch.target()).map(|_| function.insts[branch.condition()])?;
    let is_preheader = |target: BlockId| {
        let exit = function.terminator(target);
        exit.op == Op::Jump && analyses.loops.headed_by(exit.target()).is_some_and(|it| it.preheader == Some(target))
    };
    let is_hopeful = test.operands().any(|it| facts.mentions(function, it))
        && branch.target_pair(block).into_iter().all(|target| target > block && !is_preheader(target));
    let answer = is_hopeful.then(|| facts.ask(function, analyses, block).decide(test))??;
    Some(function.target_for(branch, answer.into()))
}

/// Rewrites the division at the anchor.
fn drop_sign(out: &mut Emitter) {
    let division = out.function.insts[out.anchor];
    let [dividend, divisor] = [division.left(), division.right()].map(|it| out.convert(it, division.ty.unsigned()));
    let result = out.add_as_is(Inst::binary(division.op, division.ty.unsigned(), dividend, divisor));
    out.function.insts[out.anchor] = Inst::unary(Op::Convert, division.ty, result);
}
