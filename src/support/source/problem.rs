//! Errors in a program, as the phases report them.

use super::map::Span;

/// An error in a program, before its line and column are worked out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub span: Span,
    pub message: String,
    /// How to fix it.
    pub help: Option<String>,
    pub notes: Vec<Note>,
}

/// How the text at fault came to be there. It is shown with its position after it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    pub text: String,
    pub position: u32,
}

/// Reporting stops after this many problems. One more is collected, to know that there were more.
pub const MAX_PROBLEMS: usize = 20;

impl Problem {
    #[cold]
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Problem { span, message: message.into(), help: None, notes: Vec::new() }
    }

    #[must_use]
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }
}

/// Text from the source, short enough for a message.
pub fn excerpt(text: &[u8]) -> String {
    const MAX_BYTES: usize = 80;
    let shown = String::from_utf8_lossy(&text[..text.len().min(MAX_BYTES)]);
    if text.len() > MAX_BYTES { format!("{shown}...") } else { shown.into_owned() }
}
