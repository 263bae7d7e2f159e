//! How selection is told that a value moves during its life.

use crate::ir::Value;
use crate::target::x86::location::Location;

#[derive(Clone, Copy, PartialEq)]
pub enum ChangeKind {
    /// The value is copied to the place, and is still read where it was.
    Store,
    /// The value is copied to the place, and read from there.
    Load,
    /// The value is read from the place, which already holds it.
    Relocate,
}

#[derive(Clone, Copy)]
pub struct Change {
    /// It is made before the first step from this instruction on.
    pub before: u32,
    pub kind: ChangeKind,
    pub value: Value,
    pub place: Location,
}

/// Adds `more` to `changes`. Both are in order, and stay so.
pub fn merge(changes: &mut Vec<Change>, more: &[Change]) {
    let mut unmoved = changes.len();
    changes.extend(more);
    for (number, &change) in more.iter().enumerate().rev() {
        let later = changes[..unmoved].partition_point(|other| other.before <= change.before);
        changes.copy_within(later..unmoved, later + number + 1);
        (changes[later + number], unmoved) = (change, later);
    }
}
