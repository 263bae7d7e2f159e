//! Space between tokens changes neither the IR of a case nor its errors.

use crate::common::{TIME_LIMIT, case, expect_none, run_with, sic};

#[test]
fn byte_order_mark_and_crlf() {
    check(|source| format!("\u{feff}{}", source.trim_start_matches('\u{feff}').replace('\n', "\r\n")));
}

/// Bodies and tables are lexed in pieces of 32 KiB, so this ends a piece wherever one may end.
#[test]
fn gaps_wider_than_a_piece() {
    let gap = " ".repeat(33 << 10);
    let widen = |line: &str| match line.contains(['"', '\'']) {
        true => line.to_owned(),
        false => line.split_inclusive([';', ',', '{']).collect::<Vec<_>>().join(&gap),
    };
    check(|source| source.split_inclusive('\n').map(widen).collect());
}

fn check(respace: impl Fn(&str) -> String) {
    let result = |source: &str| {
        let outcome =
            run_with(sic().args(["-O0", "--emit=ir", "--error-format=short", "-"]), source.as_bytes(), TIME_LIMIT);
        let without_column = |error: &str| {
            let (place, message) = error.split_once(": error: ").expect("a diagnostic");
            format!("{}: {message}", place.rsplit_once(':').expect("a column").0)
        };
        (outcome.stdout_text(), outcome.stderr_text().lines().map(without_column).collect::<Vec<_>>())
    };
    expect_none(case::all().iter().filter_map(|case| {
        let source = str::from_utf8(&case.source).ok()?;
        let (before, after) = (result(source), result(&respace(source)));
        (before != after).then(|| format!("{}: {before:?} became {after:?}", case.name()))
    }));
}
