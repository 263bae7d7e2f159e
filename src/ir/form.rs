//! The form that a function is in: what it promises beyond the rules of the IR.

use super::Value;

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

/// Only the builder and the editor can give a function a promise. Whoever breaks one says so here.
#[derive(Clone, Debug, Default)]
pub struct Form {
    state: State,
    fold_candidates: Vec<Value>,
    unused: Vec<Value>,
}

impl Form {
    /// The promises of lowering, which the -O1 passes keep and the quick register allocator needs: there is no
    /// `Phi`, `Param` or `TailCall`; no variable is stored between a load of it and that load's last use; and no
    /// loop begins or ends between a value and its last use.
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

    /// Whether it is in the normal form that [`Editor`](super::Editor) leaves.
    #[inline]
    pub fn is_normal(&self) -> bool {
        self.state == State::Normal
    }

    /// In a lowered function: in order, every instruction that may fold, use a value that does, or branch on a
    /// constant.
    #[inline]
    pub fn fold_candidates(&self) -> &[Value] {
        &self.fold_candidates
    }

    /// In a tree: the values that nothing uses.
    #[inline]
    pub fn unused(&self) -> &[Value] {
        &self.unused
    }

    pub fn unused_mut(&mut self) -> &mut Vec<Value> {
        &mut self.unused
    }

    /// `value` has lost its use, or never had one.
    #[inline]
    pub fn note_unused(&mut self, value: Value) {
        self.unused.push(value);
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

    pub(super) fn clear(&mut self) {
        self.state = State::General;
        self.fold_candidates.clear();
        self.unused.clear();
    }

    /// For an empty function, which keeps every promise of lowering.
    pub(super) fn enter_lowered(&mut self) {
        self.state = State::Lowered { is_tree: true, is_connected: true };
    }

    pub fn enter_normal(&mut self) {
        self.state = State::Normal;
    }

    /// `value` is the newest instruction.
    #[inline(always)]
    pub(super) fn note_fold_candidate(&mut self, value: Value) {
        self.fold_candidates.push(value);
    }

    /// The instructions from `first` on have become no-ops.
    pub(super) fn drop_fold_candidates_from(&mut self, first: Value) {
        while self.fold_candidates.pop_if(|value| *value >= first).is_some() {}
    }
}
