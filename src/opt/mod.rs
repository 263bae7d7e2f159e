//! The optimiser: a table of passes over one function at a time.

/// Each pass's name, lowest level and summary.
pub fn listing() -> impl Iterator<Item = (&'static str, crate::OptLevel, &'static str)> {
    std::iter::empty()
}
