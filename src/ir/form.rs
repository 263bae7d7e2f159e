//! The form that a function is in: what it promises beyond the rules of the IR. The verifier checks each promise.

use super::{Contents, Function, Value, id};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum State {
    Lowered {
        is_tree: bool,
        is_connected: bool,
    },
    /// It promises nothing more.
    #[default]
    General,
    Normal,
}

/// Only code under `ir` can give a function a promise. Whoever breaks one calls the method that withdraws it.
#[derive(Clone, Debug, Default)]
pub struct Form {
    state: State,
    contents: Contents,
    fold_candidates: Vec<Value>,
    unused: Vec<Value>,
}

impl Form {
    /// The promises of lowering, which the -O1 passes keep and the quick register allocator needs:
    /// - There is no `Phi`, `Param` or `TailCall`.
    /// - No variable is stored between a load of it and that load's last use.
    /// - No loop begins or ends between a value and its last use.
    /// - No variable has more loads or stores than it counts.
    /// - Variables keep to their [phases](super::Variable::begins_phase).
    /// - [`Form::fold_candidates`] is complete.
    #[inline]
    pub fn is_lowered(&self) -> bool {
        matches!(self.state, State::Lowered { .. })
    }

    /// Whether it is lowered, and each value has just one use, but for those in [`Form::unused`].
    #[inline]
    pub fn is_tree(&self) -> bool {
        matches!(self.state, State::Lowered { is_tree: true, .. })
    }

    /// Whether it is lowered, and every block is reachable.
    #[inline]
    pub fn is_connected(&self) -> bool {
        matches!(self.state, State::Lowered { is_connected: true, .. })
    }

    /// The promises of a commit by the [`Editor`](super::Editor), which the analyses and the -O2 passes need:
    /// - The layout holds every block, in the order of their ids.
    /// - Each block but the entry has a predecessor before it. So it is reachable, and comes after its dominators.
    /// - A phi's inputs are in the order of its block's predecessors.
    #[inline]
    pub fn is_normal(&self) -> bool {
        self.state == State::Normal
    }

    /// What the function may hold, in any form. It is anything until a commit or a [survey](Function::survey).
    #[inline(always)]
    pub fn contents(&self) -> Contents {
        self.contents
    }

    /// In a lowered function: in order, every instruction that [folds](super::fold), uses a value that folds, or
    /// tests a constant. It may list others too.
    #[inline]
    pub fn fold_candidates(&self) -> &[Value] {
        &self.fold_candidates
    }

    /// In a tree: every value that nothing uses. It may also list instructions that have no result, such as `Nop`s.
    #[inline]
    pub fn unused(&self) -> &[Value] {
        &self.unused
    }

    /// `value` has lost its use, or never had one.
    #[inline]
    pub fn note_unused(&mut self, value: Value) {
        self.unused.push(value);
    }

    /// As [`Form::note_unused`] for each of `values`, which is left empty.
    #[inline]
    pub fn note_all_unused(&mut self, values: &mut Vec<Value>) {
        self.unused.append(values);
    }

    /// Takes a value off the list. The caller removes it, or notes it again.
    #[inline]
    pub fn take_unused(&mut self) -> Option<Value> {
        self.unused.pop()
    }

    /// Each unused value has been replaced by what `replacement` gives.
    #[inline]
    pub fn note_replacements(&mut self, replacement: impl Fn(Value) -> Value) {
        if self.is_tree() {
            self.unused.iter_mut().for_each(|value| *value = replacement(*value));
        }
    }

    /// Any of the function's `count` instructions may have become a constant.
    pub fn note_new_constants(&mut self, count: usize) {
        self.fold_candidates.clear();
        self.fold_candidates.extend((0..count as u32).map(id));
    }

    /// An edge has gone or leads elsewhere, so a block may be unreachable or out of order.
    #[inline]
    pub fn note_changed_edges(&mut self) {
        match &mut self.state {
            State::Lowered { is_connected, .. } => *is_connected = false,
            state => *state = State::General,
        }
    }

    /// A value may now have several uses, or none, without being listed.
    #[inline]
    pub fn leave_tree(&mut self) {
        if let State::Lowered { is_tree, .. } = &mut self.state {
            *is_tree = false;
        }
    }

    /// The promises of lowering may no longer hold.
    #[inline]
    pub fn leave_lowered(&mut self) {
        if self.is_lowered() {
            self.state = State::General;
        }
    }

    /// The function needs a commit before it is normal again.
    #[inline]
    pub fn leave_normal(&mut self) {
        if self.is_normal() {
            self.state = State::General;
        }
    }

    pub(super) fn clear(&mut self) {
        (self.state, self.contents) = (State::General, Contents::ANYTHING);
        self.fold_candidates.clear();
        self.unused.clear();
    }

    /// For an empty function, which keeps every promise of lowering.
    pub(super) fn enter_lowered(&mut self) {
        self.state = State::Lowered { is_tree: true, is_connected: true };
    }

    /// For a function that has just been rebuilt, or a copy of one.
    pub(super) fn enter_normal(&mut self) {
        self.state = State::Normal;
    }

    pub(super) fn set_contents(&mut self, contents: Contents) {
        self.contents = contents;
    }

    /// `value` is the newest instruction.
    #[inline(always)]
    pub(super) fn note_fold_candidate(&mut self, value: Value) {
        self.fold_candidates.push(value);
    }

    /// The instructions from `first` on, which were listed last, have gone.
    pub(super) fn drop_unused_from(&mut self, first: Value) {
        while self.unused.pop_if(|value| *value >= first).is_some() {}
    }

    /// The instructions from `first` on have become no-ops.
    pub(super) fn drop_fold_candidates_from(&mut self, first: Value) {
        while self.fold_candidates.pop_if(|value| *value >= first).is_some() {}
    }
}

impl Function {
    /// Finds the function's [contents](Form::contents), unless they are known.
    #[inline]
    pub fn survey(&mut self) {
        if self.form.contents == Contents::ANYTHING {
            self.form.contents = Contents::of(self.all_insts());
        }
    }
}
