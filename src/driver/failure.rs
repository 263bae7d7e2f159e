//! What can go wrong with a command, and its text in each error format.

use std::io;
use std::path::Path;

use annotate_snippets::renderer::{DEFAULT_ERROR_STYLE, Style};
use anstream::{AutoStream, ColorChoice};
use serde_json::{Value, json};

use super::arguments::ErrorFormat;
use crate::support::diagnostic::printable;
use crate::{Diagnostic, Error};

pub enum Failure {
    /// The command line cannot be followed.
    Usage(String),
    Program(Vec<Diagnostic>),
    /// A file or an outside program failed. `details` is what that program printed.
    System {
        message: String,
        details: String,
    },
    /// Whoever was reading the output has seen enough, and needs no message.
    ClosedPipe,
}

impl Failure {
    pub fn system(message: String) -> Failure {
        Failure::System { message, details: String::new() }
    }

    /// "cannot `verb` `path`", and why.
    pub fn io(verb: &str, path: &Path, error: &io::Error) -> Failure {
        if error.kind() == io::ErrorKind::BrokenPipe {
            return Failure::ClosedPipe;
        }
        let reason = error.to_string();
        let reason = reason.split(" (os error ").next().unwrap_or_default();
        Failure::system(format!("cannot {verb} {}: {reason}", path.display()))
    }

    /// For an error that came while writing to `path`.
    pub fn writing(path: &Path, error: Error) -> Failure {
        match error {
            Error::Io(error) => Failure::io("write", path, &error),
            other => other.into(),
        }
    }

    pub fn status(&self) -> u8 {
        if matches!(self, Failure::Usage(_)) { 2 } else { 1 }
    }

    pub fn render(&self, format: ErrorFormat) -> String {
        let color = format == ErrorFormat::Human && AutoStream::choice(&io::stderr()) != ColorChoice::Never;
        let placed = |diagnostic: &Diagnostic| match format {
            ErrorFormat::Human => diagnostic.render(color),
            ErrorFormat::Short => format!("{diagnostic}\n"),
            ErrorFormat::Json => format!("{}\n", placed_json(diagnostic)),
        };
        let unplaced = |message: &str, details: &str| {
            let red = if color { DEFAULT_ERROR_STYLE } else { Style::new() };
            let text = format!("sic: {red}error:{red:#} {}\n{}", printable(message), printable_lines(details));
            if format != ErrorFormat::Json {
                return text;
            }
            let note = (!details.is_empty()).then(|| child_json("note", details));
            format!("{}\n", error_json(message, None, note, &text))
        };
        match self {
            Failure::Program(diagnostics) => diagnostics.iter().map(placed).collect(),
            Failure::Usage(message) => unplaced(message, ""),
            Failure::System { message, details } => unplaced(message, details),
            Failure::ClosedPipe => String::new(),
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        match error {
            Error::Program(diagnostics) => Failure::Program(diagnostics),
            Error::Options(reason) => Failure::Usage(reason),
            Error::Io(_) | Error::Internal(_) => Failure::system(error.to_string()),
        }
    }
}

/// What an outside program printed although it succeeded.
pub fn render_warning(text: &str, format: ErrorFormat) -> String {
    if format != ErrorFormat::Json || text.is_empty() {
        return printable_lines(text);
    }
    let mut warning = error_json(text, None, None, &printable_lines(text));
    warning["level"] = "warning".into();
    format!("{warning}\n")
}

fn printable_lines(text: &str) -> String {
    text.lines().map(|line| printable(line) + "\n").collect()
}

fn placed_json(diagnostic: &Diagnostic) -> Value {
    let span = json!({
        "file_name": diagnostic.path.to_string_lossy(),
        "byte_start": diagnostic.range.start,
        "byte_end": diagnostic.range.end,
        "line_start": diagnostic.line,
        "line_end": diagnostic.end_line,
        "column_start": diagnostic.column,
        "column_end": diagnostic.end_column,
        "is_primary": true,
        "text": [],
        "label": null,
        "suggested_replacement": null,
        "suggestion_applicability": null,
        "expansion": null,
    });
    let help = diagnostic.help.as_ref().map(|help| child_json("help", help));
    error_json(&diagnostic.message, Some(span), help, &diagnostic.render(false))
}

fn error_json(message: &str, span: Option<Value>, child: Option<Value>, rendered: &str) -> Value {
    json!({
        "$message_type": "diagnostic",
        "message": message,
        "code": null,
        "level": "error",
        "spans": span.as_slice(),
        "children": child.as_slice(),
        "rendered": rendered,
    })
}

fn child_json(level: &str, message: &str) -> Value {
    json!({ "message": message, "code": null, "level": level, "spans": [], "children": [], "rendered": null })
}
