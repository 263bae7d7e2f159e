//! `selects`: runs every arm of a few small branches, and picks their results without a jump.

mod choice;
mod safe_loads;
mod shape;

use self::choice::emit_choice;
use self::safe_loads::SafeLoads;
use self::shape::{End, Shape};
use super::dead_code;
use crate::ir::{BlockId, Editor, Function, FunctionId, Inst, Module, Op, Type, Value, id, index};
use crate::opt::analyses::Analyses;
use crate::opt::emit::Emitter;
use crate::opt::loops::ranges::Facts;

/// A function this short is likely to be called from a loop. A longer one is mostly generated code, such as a decision
/// tree, of which each branch seldom runs.
const LONGEST_HOT: usize = 56;

#[derive(Default)]
pub struct Scratch {
    shapes: Vec<Shape>,
}

#[expect(clippy::too_many_arguments, reason = "a pass takes each thing that it needs")]
pub fn run(
    function: &mut Function,
    editor: &mut Editor,
    analyses: &mut Analyses,
    facts: &mut Facts,
    scratch: &mut Scratch,
    dead_code: &mut dead_code::Scratch,
    module: &Module,
    own_id: FunctionId,
) {
    let is_short = function.insts.len() <= LONGEST_HOT;
    // Each loop that counts has a phi.
    if function.layout.len() < 3 || (function.phi_inputs.is_empty() && !is_short) {
        return;
    }
    let has_loops = analyses.need_loops(editor, function);
    let knows_ranges = has_loops && function.form.contents().may_have(&[Op::LoadElement]);
    if knows_ranges {
        facts.begin(function);
    }
    // All are found before any is changed, as a range cannot be read through a value that has been replaced.
    scratch.shapes.clear();
    for &head in &function.layout {
        if knows_ranges {
            facts.enter(function, analyses, head);
        }
        if function.terminator(head).op == Op::Branch && scratch.shapes.last().is_none_or(|shape| shape.last < head) {
            let loads = SafeLoads { module, own_id, function, head, ranges: knows_ranges.then_some((facts, analyses)) };
            let is_hot = is_short || analyses.loops.around(head).is_some();
            scratch.shapes.extend(Shape::at(function, &analyses.cfg, &loads, is_hot));
        }
    }
    let mut leaves_unused = false;
    for shape in &scratch.shapes {
        let out = &mut Emitter { anchor: function.blocks[shape.last].terminator(), editor, function };
        let is_in_loop = analyses.loops.around(shape.head).is_some();
        Conversion { out, shape, is_in_loop }.run(analyses);
        leaves_unused |= is_in_loop;
    }
    editor.commit_if_changed(function);
    if leaves_unused {
        dead_code::run(function, dead_code);
    }
}

fn before(block: BlockId) -> BlockId {
    id(index(block) as u32 - 1)
}

struct Conversion<'a, 'b> {
    out: &'a mut Emitter<'b>,
    shape: &'a Shape,
    is_in_loop: bool,
}

impl Conversion<'_, '_> {
    fn run(&mut self, analyses: &Analyses) {
        let Shape { head, last, end, ref twins, ref lone_checks } = *self.shape;
        if twins.len() + lone_checks.len() > 0 {
            self.merge_arms();
        }
        for inner in self.shape.arms() {
            self.for_each_phi(inner, before(inner), |out, phi, chosen| out.editor.replace(out.function, phi, chosen));
        }
        let exit = match end {
            End::Join(join) => {
                self.for_each_phi(join, last, |out, phi, chosen| out.function.phi_input_mut(phi, last).value = chosen);
                Inst::jump(join)
            }
            End::Return => Inst::unary(Op::Return, Type::Void, self.choose(None, last)),
        };
        let Emitter { editor, function, .. } = self.out;
        for arm in self.shape.arms() {
            function.insts[function.blocks[before(arm)].terminator()] = Inst::jump(arm);
            editor.merge(arm);
        }
        function.insts[function.blocks[last].terminator()] = exit;
        if let End::Join(join) = end
            && before(join) == last
            && analyses.cfg.predecessors(join).iter().all(|from| (head..=last).contains(from))
        {
            editor.merge_with_phis(function, last, join);
        }
    }

    /// Works out each phi of `join` at the end of `place`.
    fn for_each_phi(&mut self, join: BlockId, place: BlockId, take: impl Fn(&mut Emitter, Value, Value)) {
        for value in self.out.function.blocks[join].opening() {
            match self.out.function.insts[value].op {
                Op::Phi => {
                    let chosen = self.choose(Some((join, value)), place);
                    take(self.out, value, chosen);
                }
                Op::Nop => {}
                _ => break,
            }
        }
    }

    fn choose(&mut self, phi: Option<(BlockId, Value)>, place: BlockId) -> Value {
        self.out.anchor = self.out.function.blocks[place].terminator();
        let decision = self.shape.decision(self.out.function, phi);
        decision.make(|condition, if_true, if_false| self.choice(condition, if_true, if_false))
    }

    fn choice(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        let operands = [condition, if_true, if_false].map(|value| Editor::resolve(self.out.function, value));
        for value in operands {
            let mut inst = self.out.function.insts[value];
            inst.map_operands(|operand| Editor::resolve(self.out.function, operand));
            self.out.function.insts[value] = inst;
        }
        let first_arm = id(self.out.function.blocks[self.shape.head].end);
        emit_choice(self.out, self.is_in_loop.then_some(first_arm), operands)
    }

    /// Chooses each operand of `inst`, which is of `arm`, against that of `otherwise`.
    fn with_chosen_operands(&mut self, mut inst: Inst, arm: BlockId, otherwise: Inst) -> Inst {
        let branch = self.out.function.terminator(self.shape.head);
        for (position, (own, other)) in inst.operands().zip(otherwise.operands()).enumerate() {
            let (if_true, if_false) = if branch.target() == arm { (own, other) } else { (other, own) };
            inst.set_value(position, self.choice(branch.condition(), if_true, if_false));
        }
        inst
    }

    /// The check, but of 0 against 1 whenever its arm is not the one taken.
    fn disarmed(&mut self, check: Inst, arm: BlockId) -> Inst {
        let checked = Editor::resolve(self.out.function, check.checked());
        let (zero, one) = (self.out.constant(self.out.function.ty(checked), 0), self.out.constant(Type::I32, 1));
        self.with_chosen_operands(check, arm, Inst::binary(Op::CheckIndex, Type::Void, zero, one))
    }

    /// Moves the first arm into the second. Each twin then does the work of both, on operands that are chosen.
    fn merge_arms(&mut self) {
        let Shape { last, ref twins, ref lone_checks, .. } = *self.shape;
        let (first_arm, end) = (before(last), self.out.function.blocks[last].terminator());
        let mut twins = twins.iter().peekable();
        for value in self.out.function.blocks[first_arm].values().rev().skip(1).rev() {
            self.out.anchor = twins.peek().map_or(end, |&&(_, second)| second);
            let mut inst = self.out.function.insts[value];
            inst.map_operands(|operand| Editor::resolve(self.out.function, operand));
            let moved = if let Some(&(_, second)) = twins.next_if(|&&(first, _)| first == value) {
                self.out.function.insts[second] =
                    self.with_chosen_operands(inst, first_arm, self.out.function.insts[second]);
                second
            } else if inst.op.is_among(&[Op::Nop, Op::Const]) {
                continue;
            } else {
                inst = if lone_checks.contains(&value) { self.disarmed(inst, first_arm) } else { inst };
                self.out.editor.insert_from(self.out.function, self.out.anchor, value, inst)
            };
            self.out.editor.replace(self.out.function, value, moved);
        }
        let second_arm = id(self.out.function.blocks[last].start);
        for &check in lone_checks.iter().filter(|&&check| check >= second_arm) {
            self.out.anchor = check;
            self.out.function.insts[check] = self.disarmed(self.out.function.insts[check], last);
        }
    }
}
