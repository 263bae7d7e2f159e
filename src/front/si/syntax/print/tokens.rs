//! The tokens of a file, for `--emit=tokens`.

use std::io::{self, Write};

use crate::front::si::syntax::token::{Kind, Token};
use crate::front::si::syntax::{errors, scalar};
use crate::support::diagnostic::is_utf8_continuation;
use crate::support::source::{File, MAX_PROBLEMS, Problem, Span};

fn all_tokens(file: File<'_>) -> impl Iterator<Item = Token> {
    let first = scalar::next(file, file.start());
    let tokens = std::iter::successors(Some(first), move |&(_, end)| Some(scalar::next(file, end)));
    tokens.map(|(token, _)| token).take_while(|token| token.kind != Kind::End)
}

/// The errors that keep `file` from being a list of tokens.
pub fn lexical_problems(file: File) -> Vec<Problem> {
    let mut end = 0;
    let problems = all_tokens(file).filter_map(|token| errors::bad_token(file, token));
    // The later bytes of a stray character are no new error.
    let distinct = problems.filter(|problem| {
        problem.span.start >= end && {
            end = problem.span.end();
            true
        }
    });
    errors::not_text(file).map_or_else(|| distinct.take(MAX_PROBLEMS + 1).collect(), |problem| vec![problem])
}

/// Writes `line:column Kind text` for each token.
pub fn tokens(file: File, out: &mut impl Write) -> io::Result<()> {
    let (mut line, mut column, mut position) = (1, 1, file.start());
    for token in all_tokens(file) {
        for &byte in file.slice(Span::new(position, token.start)) {
            match byte {
                b'\n' => (line, column) = (line + 1, 1),
                _ if is_utf8_continuation(byte) => {}
                _ => column += 1,
            }
        }
        position = token.start;
        writeln!(out, "{line}:{column} {:?} {}", token.kind, String::from_utf8_lossy(token.text(file)))?;
    }
    Ok(())
}
