//! How a check fails.

use crate::ir::Value;

/// A broken rule.
pub struct Violation {
    /// The instruction at fault, if one is.
    pub at: Option<Value>,
    pub message: String,
}

pub type Verdict = Result<(), Violation>;

/// Fails with the message unless the rule holds.
macro_rules! ensure {
    ($holds:expr, $at:expr, $($message:tt)+) => {
        let holds: bool = $holds;
        if !holds {
            return Err($crate::ir::verify::Violation { at: $at.into(), message: format!($($message)+) });
        }
    };
}
pub(super) use ensure;
