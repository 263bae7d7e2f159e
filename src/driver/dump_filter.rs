//! Explains a `--dump-fn` that printed nothing.

use crate::Program;
use crate::support::suggestion::suggestion;

/// What became of the wanted function in one program. The greatest of a batch speaks for all of it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Search {
    Absent { suggestion: Option<String> },
    NotDumped,
    Dumped,
}

impl Search {
    pub fn new(wanted: &str, program: &Program, dumps: &str) -> Search {
        let is_absent = || program.function_names().is_some_and(|mut names| names.all(|name| name != wanted));
        if !dumps.is_empty() {
            Search::Dumped
        } else if is_absent() {
            let names = program.function_names().into_iter().flatten();
            Search::Absent { suggestion: suggestion(wanted, names.map(String::from)) }
        } else {
            Search::NotDumped
        }
    }

    pub fn warning(&self, wanted: &str) -> Option<String> {
        let reason = match self {
            Search::Absent { suggestion: Some(question) } => format!("no function is named `{wanted}`; {question}"),
            Search::Absent { suggestion: None } => format!("no function is named `{wanted}`"),
            Search::NotDumped => format!("--dump-before or --dump-after must name a pass that runs on `{wanted}`"),
            Search::Dumped => return None,
        };
        Some(format!("--dump-fn printed nothing: {reason}"))
    }
}
