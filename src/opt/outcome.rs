//! What a pass reports when it ends.

#[derive(Clone, Copy)]
pub enum Outcome {
    Done,
    /// It ran out of its budget of work, and left correct but slower code.
    FellBack,
    /// It added or left unused about this many instructions, which a repeat of the tidying passes may remove.
    Leftovers(usize),
    /// It unrolled a loop or decided a branch, after which the passes that simplify will find more.
    Reshaped,
    /// It made vectors, which no other pass understands, so none may follow.
    Final,
}

/// Most passes have nothing to report.
impl From<()> for Outcome {
    fn from((): ()) -> Outcome {
        Outcome::Done
    }
}
