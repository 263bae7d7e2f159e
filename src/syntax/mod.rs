//! From text to tokens, the outline of a file, and flat syntax trees.

pub mod literal;
