//! `selects`: runs both arms of a small branch, and picks its results with conditional moves.

use crate::ir::{BlockId, Cfg, Editor, Effect, Function, Inst, Op, Type, Value, id, index};
use crate::opt::analyses::Analyses;
use crate::opt::emit::Emitter;

/// Instructions in both arms, and selects. Beyond this, a well-predicted branch wins by more than a bad one loses.
const MOST_WORK: usize = 5;

pub fn run(function: &mut Function, editor: &mut Editor, analyses: &mut Analyses) {
    if function.phi_inputs.is_empty() {
        return;
    }
    analyses.need_flow(editor, function);
    for at in 0..function.layout.len() {
        if let Some(shape) = Shape::at(function, &analyses.cfg, function.layout[at]) {
            shape.convert(editor, function, &analyses.cfg);
        }
    }
    editor.commit_if_changed(function);
}

/// A branch whose one or two arms follow it directly and lead to one block.
struct Shape {
    head: BlockId,
    /// The last arm. The other way to the join is from the block before it.
    last: BlockId,
    join: BlockId,
}

fn after(block: BlockId, distance: i32) -> BlockId {
    id((index(block) as u32).wrapping_add_signed(distance))
}

impl Shape {
    fn at(function: &Function, cfg: &Cfg, head: BlockId) -> Option<Shape> {
        let branch = Some(function.terminator(head)).filter(|branch| branch.op == Op::Branch)?;
        let (first, second) = (branch.target().min(branch.other_target()), branch.target().max(branch.other_target()));
        let leads_to = |arm: BlockId| {
            let jump = function.terminator(arm);
            (jump.op == Op::Jump && jump.target() > arm && cfg.predecessors(arm).len() == 1).then(|| jump.target())
        };
        let join = leads_to(first).filter(|_| first == after(head, 1) && first != second)?;
        let is_diamond = second == after(head, 2) && leads_to(second) == Some(join);
        let shape = Shape { head, last: if is_diamond { second } else { first }, join };
        if !is_diamond && join != second {
            return None;
        }
        let mut work = 0;
        for inst in
            &function.all_insts()[function.blocks[first].start as usize..function.blocks[shape.last].end as usize]
        {
            let is_cheap = (inst.op.effect() == Effect::Pure && !inst.ty.is_float()) || inst.op == Op::Jump;
            work += usize::from(!matches!(inst.op, Op::Nop | Op::Jump));
            if !is_cheap || work > MOST_WORK {
                return None;
            }
        }
        for phi in function
            .phis(join)
            .filter(|&phi| function.phi_input(phi, shape.last) != function.phi_input(phi, after(shape.last, -1)))
        {
            work += 1;
            if function.ty(phi).is_float() || work > MOST_WORK {
                return None;
            }
        }
        Some(shape)
    }

    fn convert(&self, editor: &mut Editor, function: &mut Function, cfg: &Cfg) {
        let (branch, before_last) = (function.terminator(self.head), after(self.last, -1));
        let condition = Editor::resolve(function, branch.condition());
        for value in function.blocks[self.join].opening() {
            match function.insts[value] {
                Inst { op: Op::Nop, .. } => {}
                phi @ Inst { op: Op::Phi, .. } => {
                    let (mut if_true, mut if_false) =
                        (function.phi_input(value, self.last), function.phi_input(value, before_last));
                    (if_true, if_false) = (Editor::resolve(function, if_true), Editor::resolve(function, if_false));
                    if branch.target() != self.last {
                        (if_true, if_false) = (if_false, if_true);
                    }
                    if if_true != if_false {
                        let out = &mut Emitter { anchor: function.blocks[self.last].terminator(), editor, function };
                        let select = emit_choice(out, condition, if_true, if_false);
                        let inputs = &mut function.phi_inputs[phi.run()];
                        inputs[inputs.partition_point(|input| input.from < self.last)].value = select;
                    }
                }
                _ => break,
            }
        }
        for arm in (index(self.head) as u32 + 1..=index(self.last) as u32).map(id) {
            let jump = function.blocks[after(arm, -1)].terminator();
            function.insts[jump] = Inst::jump(arm);
            editor.merge(arm);
        }
        if self.join == after(self.last, 1) && cfg.predecessors(self.join).len() == 2 {
            editor.merge_with_phis(function, self.last, self.join);
        }
    }
}

/// A count goes up by the condition itself, which keeps a conditional move out of the loop's critical path.
fn emit_choice(out: &mut Emitter, condition: Value, if_true: Value, if_false: Value) -> Value {
    let (ty, test) = (out.function.ty(if_true), out.function.insts[condition]);
    let is_next = |next: Value, count| {
        let sum = out.function.insts[next];
        sum.op == Op::Add && sum.left() == count && out.function.constant(sum.right()) == Some(1)
    };
    let (count, counts) = match (is_next(if_true, if_false), is_next(if_false, if_true)) {
        (true, _) => (if_false, condition),
        (_, true) if !test.op.is_comparison() => (if_true, out.add(Inst::unary(Op::Not, Type::Bool, condition))),
        _ => return out.add(Inst::ternary(Op::Select, ty, condition, if_true, if_false)),
    };
    let one_or_zero = out.convert(counts, ty);
    out.binary(Op::Add, count, one_or_zero)
}
