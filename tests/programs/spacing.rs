//! Space between tokens changes neither the IR of a case nor its errors.

use crate::common::{TIME_LIMIT, case, expect_none, run, run_with, sic, temp_dir, write_file};

#[test]
fn byte_order_mark_and_crlf() {
    check(|source| format!("\u{feff}{}", source.trim_start_matches('\u{feff}').replace('\n', "\r\n")));
}

#[test]
fn carriage_returns_alone() {
    check(|source| if source.contains('\r') { source.to_owned() } else { source.replace('\n', "\r") });
}

#[test]
fn carriage_returns_end_lines_in_every_kind_of_input() {
    let mapped = format!("{}pub fn third(n: int): int {{\n return n / 3; // last\n}}", "// filler\n".repeat(20_000));
    let files = [
        ("root.si", "// root\nimport \"mapped.si\"; // large\npub fn f(): int {\n return third(9);\n}\n"),
        ("mapped.si", &mapped),
        ("text.sir", "// IR\npub fn f(): int {\n %n = const_int 3 // three\n return %n\n}\n"),
    ];
    let [with_lf, with_cr] = ["\n", "\r"].map(|end| {
        let folder = temp_dir();
        files.iter().for_each(|(name, text)| _ = write_file(&folder, name, text.replace('\n', end)));
        ["root.si", "text.sir"]
            .map(|root| run(sic().current_dir(&folder).args(["-c", "-g", root, "-o", "-"])).expect_success().stdout)
    });
    assert!(with_lf == with_cr);
}

#[test]
fn a_carriage_return_ends_no_comment_in_a_file_with_a_line_feed() {
    for source in ["// \r nonsense\n", "\n// \r nonsense", "\n// \r nonsense\r"] {
        run_with(sic().args(["--check", "-"]), source.as_bytes(), TIME_LIMIT).expect_success();
    }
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
