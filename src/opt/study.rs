//! What a function's callers can make of it once it has been optimised, and which of them would care.

use bumpalo::Bump;
use smallvec::SmallVec;

use super::analyses::Analyses;
use super::early::calls::is_recursive;
use super::environment::{Environment, InlineLimits};
use super::purity::PureBody;
use crate::ir::{Editor, Frozen, Function, FunctionId, Inst, Op, PhiInput, Type, id, index};

/// How many calls back an equal one is looked for.
const CALLS_SEEN: usize = 8;
/// About how many instructions a function has before SSA, for every 3 after it.
const BEFORE_SSA_PER_3: usize = 5;

/// A call that might go, if more were known of its callee.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Wish {
    pub caller: FunctionId,
    pub callee: FunctionId,
    /// It is in a loop, so a small callee is worth inlining.
    pub is_hot: bool,
    /// It has the same arguments as before, so a pure callee need not be called.
    pub is_repeated: bool,
}

pub(super) fn find_wishes(
    function: &mut Function,
    editor: &mut Editor,
    analyses: &mut Analyses,
    &Environment { module, id: caller, candidates, .. }: &Environment,
    wishes: &mut Vec<Wish>,
) {
    if !function.form.is_normal() || !function.form.contents().may_have(&[Op::Call]) {
        return;
    }
    let has_loops = analyses.need_loops(editor, function);
    let (is_recursive, mut recent) = (is_recursive(function, caller), SmallVec::<[Inst; CALLS_SEEN]>::new());
    let mut rest = function.all_insts().iter();
    while let Some(&call) = rest.find(|inst| inst.op == Op::Call) {
        let (callee, arguments) = (call.callee(), &function.arguments[call.run()]);
        if module.functions.is_late(callee) || !module.functions[callee].has_body() {
            continue;
        }
        let at = (function.insts.len() - rest.len() - 1) as u32;
        let block =
            has_loops.then(|| function.layout[function.layout.partition_point(|&it| function.blocks[it].end <= at)]);
        let loop_start =
            block.and_then(|it| analyses.loops.around(it)).map(|around| function.blocks[around.header].start as usize);
        let is_repeated = loop_start.is_some_and(|start| arguments.iter().all(|&argument| index(argument) < start))
            || recent.iter().any(|old| old.callee() == callee && function.arguments[old.run()] == *arguments);
        let is_hot = (loop_start.is_some() || is_recursive) && callee != caller && candidates.get(callee).is_none();
        let wish = Wish { caller, callee, is_hot, is_repeated: is_repeated && call.ty != Type::Void };
        wishes.extend(((wish.is_hot || wish.is_repeated) && wishes.last() != Some(&wish)).then_some(wish));
        recent.truncate(CALLS_SEEN - 1);
        recent.insert(0, call);
    }
}

/// The instructions of an optimised function, unless they are too many for it to be inlined.
pub fn small_size(function: &Function, limits: InlineLimits) -> Option<usize> {
    let most = limits.in_loop * 3 / BEFORE_SSA_PER_3;
    // Few of them are ever no-ops.
    let count = || function.insts.values().filter(|inst| inst.op != Op::Nop).count();
    (function.insts.len() <= 2 * most).then(count).filter(|&size| size <= most)
}

#[derive(Default)]
pub struct Study<'a> {
    /// If it is small enough to inline.
    pub body: Option<Frozen<'a>>,
    pub pure: Option<PureBody>,
}

impl<'a> Study<'a> {
    pub(super) fn of(function: &mut Function, editor: &mut Editor, environment: &Environment, bump: &'a Bump) -> Self {
        let pure = PureBody::of(environment.module, environment.id, function);
        let size = small_size(function, environment.inline_limits).filter(|_| !is_recursive(function, environment.id));
        let body = size.and_then(|size| {
            leave_ssa(function, editor);
            Some(Frozen::new(function, bump)?.with_weight(size * BEFORE_SSA_PER_3 / 3))
        });
        Study { body, pure }
    }
}

/// Gives each phi a variable, which its predecessors store.
fn leave_ssa(function: &mut Function, editor: &mut Editor) {
    editor.normalise(function);
    if !function.has_any(&[Op::Load, Op::Store]) {
        function.keep_only_parameters();
    }
    for value in (0..function.insts.len() as u32).map(id) {
        let inst = function.insts[value];
        let variable = match inst.op {
            Op::Param => inst.variable(),
            Op::Phi => function.new_variable(inst.ty),
            _ => continue,
        };
        for at in if inst.op == Op::Phi { inst.run() } else { 0..0 } {
            let PhiInput { from, value } = function.phi_inputs[at];
            editor.insert(function, function.blocks[from].terminator(), Inst::write(Op::Store, value, variable));
        }
        function.insts[value] = Inst::read(Op::Load, inst.ty, variable);
    }
    editor.commit(function);
}
