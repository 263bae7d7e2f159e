//! What a pass reports when it ends.

#[derive(Clone, Copy)]
pub enum Outcome {
    Done,
    /// It ran out of its budget of work, and left correct but slower code.
    FellBack,
    /// It added or left unused about this many instructions, which a repeat of the tidying passes may remove.
    Leftovers(usize),
}

/// Most passes have nothing to report.
impl From<()> for Outcome {
    fn from((): ()) -> Outcome {
        Outcome::Done
    }
}
