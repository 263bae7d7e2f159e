//! The optimiser: a table of passes over one function at a time.
