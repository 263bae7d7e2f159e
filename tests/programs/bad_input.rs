//! Input that is no Si text gets an error that names the cause, and leaves the old output alone.

use std::fs;

use crate::common::{Status, TempDir, run, sic, temp_dir, write_file};

const PROGRAM: &str = "fn main(): int {\n    return 0;\n}\n";

#[test]
fn utf16() {
    let units = || "\u{feff}".encode_utf16().chain(PROGRAM.encode_utf16());
    check_text(units().flat_map(u16::to_le_bytes).collect::<Vec<_>>(), "1:1", "UTF-16");
    check_text(units().flat_map(u16::to_be_bytes).collect::<Vec<_>>(), "1:1", "UTF-16");
}

#[test]
fn binary_file() {
    let folder = temp_dir();
    write_file(&folder, "good.si", PROGRAM);
    run(sic().arg("good.si").current_dir(&folder)).expect_success();
    check_text(fs::read(folder.path().join("good")).unwrap(), "1:1", "binary");
}

#[test]
fn nul_byte() {
    check_text("fn main(): int {\n    return\0 0;\n}\n", "2:11", "NUL");
    check_text(format!("{PROGRAM}\0"), "4:1", "NUL");
}

#[test]
fn invalid_utf8() {
    check_text(b"fn main(): int {\n    let caf\xe9 = 1;\n    return 0;\n}\n", "2:12", "UTF-8");
}

#[test]
fn unclosed_comment() {
    check_text("fn main(): int {\n    /* return 0;\n}\n", "2:5", "comment");
}

#[test]
fn unclosed_string() {
    check_text("fn main(): int {\n    print(\"hello);\n    return 0;\n}\n", "2:11", "string");
    check_text("fn main(): int {\n    print(\"hello\\", "2:11", "string");
}

#[test]
fn curly_quotes() {
    check_text("fn main(): int {\n    print(\u{201c}hello\u{201d});\n    return 0;\n}\n", "2:11", "quote");
    check_text("fn main(): int {\n    put(\u{2018}a\u{2019});\n    return 0;\n}\n", "2:9", "quote");
}

#[test]
fn empty_file() {
    check_text("", "1:1", "main");
}

#[test]
fn folder() {
    let folder = temp_dir();
    fs::create_dir(folder.path().join("bad.si")).unwrap();
    let error = first_error(&folder);
    assert!(error.contains("bad.si") && (error.contains("directory") || error.contains("folder")), "{error}");
}

#[test]
fn missing_file() {
    let error = first_error(&temp_dir());
    assert!(error.contains("bad.si") && error.to_lowercase().contains("no such file"), "{error}");
}

#[test]
fn a_flood_of_errors_is_cut_short() {
    for line in ["    missing = 1;\n", "    let = ;\n", "    @\n"] {
        let folder = temp_dir();
        write_file(&folder, "bad.si", format!("fn main(): int {{\n{}}}\n", line.repeat(1_000_000)));
        let outcome = run(sic().args(["--error-format=short", "bad.si"]).current_dir(&folder));
        assert_eq!(outcome.status, Status::Exit(1), "{outcome:?}");
        assert!((1..=21).contains(&outcome.stderr_text().lines().count()), "{outcome:?}");
    }
}

#[test]
fn a_flood_in_one_statement_or_in_the_declarations_is_cut_short() {
    let floods = [
        ("fn f() { out(1", " + missing", "); }"),
        ("fn f(", "a: missing, ", ") {}"),
        ("", "extern fn f(a: [int; +]);\n", ""),
    ];
    for (start, repeated, end) in floods {
        let folder = temp_dir();
        write_file(&folder, "bad.si", format!("{start}{}{end}", repeated.repeat(1_000_000)));
        let outcome = run(sic().args(["--check", "--error-format=short", "bad.si"]).current_dir(&folder));
        assert_eq!((outcome.status, outcome.stderr_text().lines().count()), (Status::Exit(1), 21), "{outcome:?}");
    }
}

#[track_caller]
fn check_text(source: impl AsRef<[u8]>, place: &str, cause: &str) {
    let folder = temp_dir();
    write_file(&folder, "bad.si", source);
    let error = first_error(&folder);
    assert!(error.starts_with(&format!("bad.si:{place}: error: ")) && error.contains(cause), "{error}");
}

/// Compiles `bad.si` onto an existing file.
#[track_caller]
fn first_error(folder: &TempDir) -> String {
    let output = write_file(folder, "output", "old");
    let outcome = run(sic().args(["bad.si", "-o", "output"]).current_dir(folder));
    assert_eq!(outcome.status, Status::Exit(1), "{outcome:?}");
    assert_eq!(fs::read(output).unwrap(), b"old");
    let stderr = String::from_utf8(outcome.stderr).expect("diagnostics are UTF-8");
    assert!(!stderr.contains(['\0', '\x1b', '\x7f']), "control characters reach the terminal: {stderr:?}");
    stderr.lines().next().unwrap().into()
}
