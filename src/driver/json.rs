//! Errors in the JSON format of rustc, for `--error-format=json`.

use serde_json::{Value, json};

use crate::Diagnostic;

/// An error in a program.
pub fn diagnostic(diagnostic: &Diagnostic) -> Value {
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
    let help = diagnostic.help.as_ref().map(|help| child("help", help));
    let children = diagnostic.notes.iter().map(|note| child("note", note)).chain(help).collect();
    record("error", &diagnostic.message, Some(span), children, &diagnostic.render(false))
}

/// An error with no place in a program. `details` becomes a note.
pub fn error(message: &str, details: &str, rendered: &str) -> Value {
    let note = (!details.is_empty()).then(|| child("note", details));
    record("error", message, None, Vec::from_iter(note), rendered)
}

pub fn warning(message: &str, rendered: &str) -> Value {
    record("warning", message, None, Vec::new(), rendered)
}

fn record(level: &str, message: &str, span: Option<Value>, children: Vec<Value>, rendered: &str) -> Value {
    json!({
        "$message_type": "diagnostic",
        "message": message,
        "code": null,
        "level": level,
        "spans": span.as_slice(),
        "children": children,
        "rendered": rendered,
    })
}

fn child(level: &str, message: &str) -> Value {
    json!({ "message": message, "code": null, "level": level, "spans": [], "children": [], "rendered": null })
}
