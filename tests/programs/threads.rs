//! Output bytes and diagnostics do not depend on `-j`.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fmt::Write;
use std::fs;
use std::path::PathBuf;

use crate::cases::valid_cases;
use crate::common::route::LEVELS;
use crate::common::{Status, case, run, run_executable, sic, temp_dir, write_file};

const N_FUNCTIONS: u32 = 6000;
const N_REVISED: usize = 300;

#[test]
fn a_batch_gives_equal_bytes() {
    check_equal_bytes(&valid_cases().into_iter().map(|case| case.path).collect::<Vec<_>>());
}

#[test]
fn a_large_program_gives_equal_bytes() {
    let folder = temp_dir();
    check_equal_bytes(&[write_file(&folder, "large.si", large_program())]);
}

#[test]
fn a_large_program_runs_when_built_on_threads() {
    let folder = temp_dir();
    let source = write_file(&folder, "large.si", large_program());
    let step = |x: u32, n: u32| x.wrapping_mul(3).wrapping_add(n) ^ (n % 7);
    let expected = (0..N_FUNCTIONS).filter(|n| n % 5 != 0).fold(1, step);
    for level in LEVELS {
        run(sic().args([level, "-j4"]).arg(&source).current_dir(&folder)).expect_success();
        let outcome = run_executable(folder.path().join("large"), b"").expect_success();
        assert_eq!(outcome.stdout_text(), format!("{expected}\n"), "{level}");
    }
}

#[test]
fn late_inlining_and_pure_calls_give_equal_bytes() {
    let folder = temp_dir();
    let source = [write_file(&folder, "revised.si", revised_program())];
    let printed = |level| run(sic().args([level, "-j4", "--run"]).arg(&source[0])).expect_success().stdout_text();
    assert_eq!(printed("-O2"), printed("-O0"));

    let ir = run(sic().args(["-O2", "-j4", "--emit=ir"]).arg(&source[0])).expect_success().stdout_text();
    assert_eq!(ir.matches("call shrinks").count(), 0);
    assert_eq!(ir.matches("call pure").count(), N_REVISED);
    check_equal_bytes(&source);
}

#[test]
fn diagnostics_are_equal() {
    let folder = temp_dir();
    let broken = large_program().replace("77;", "77 + missing;");
    let mut sources = vec![write_file(&folder, "broken.si", broken)];
    sources.extend(case::all().into_iter().filter(|case| case.error.is_some()).map(|case| case.path));
    for sources in [&sources[..1], &sources] {
        let check = |threads| run(sic().args([threads, "--out-dir=out"]).args(sources).current_dir(&folder));
        let alone = check("-j1");
        assert_eq!(alone.status, Status::Exit(1));
        assert_eq!(alone, check("-j2"));
        assert_eq!(alone, check("-j7"));
    }
}

/// Only a source of some megabytes has its outline divided, and only an output of several its writing.
#[test]
fn a_very_large_program_gives_equal_bytes_and_diagnostics() {
    let folder = temp_dir();
    let function = |n| format!("pub fn f{n}(): int {{ /* fn g() {{}} */ print(\"{n:2000}\"); return {n}; }}\n");
    let text: String = (0..4000).map(function).collect();
    let source = [write_file(&folder, "large.si", &text)];
    assert!(outputs(&source, ["-O1", "-c", "-j1"]) == outputs(&source, ["-O1", "-c", "-j3"]));

    let source = write_file(&folder, "broken.si", text.replace("f1500(", "f1500").replace("return 3000; }", ""));
    let check = |threads| run(sic().args([threads, "--check"]).arg(&source));
    assert_eq!(check("-j1").status, Status::Exit(1));
    assert_eq!(check("-j1"), check("-j3"));
}

fn check_equal_bytes(sources: &[PathBuf]) {
    for level in LEVELS {
        for kind in ["--emit=exe", "--emit=asm", "--emit=obj", "--emit=wasm"] {
            let alone = outputs(sources, [level, kind, "-j1"]);
            assert_eq!(alone.len(), sources.len());
            for threads in ["-j2", "-j7"] {
                let shared = outputs(sources, [level, kind, threads]);
                let changed = alone.iter().find(|&(name, bytes)| shared.get(name) != Some(bytes));
                assert_eq!(changed.map(|(name, _)| name), None, "{level} {kind} {threads}");
            }
        }
    }
}

fn outputs(sources: &[PathBuf], flags: [&str; 3]) -> BTreeMap<OsString, Vec<u8>> {
    let folder = temp_dir();
    run(sic().args(flags).arg("--out-dir").arg(folder.path()).args(sources)).expect_success();
    let entries = folder.path().read_dir().unwrap().map(Result::unwrap);
    entries.map(|entry| (entry.file_name(), fs::read(entry.path()).unwrap())).collect()
}

/// Over a megabyte, with all that threads must merge in order: strings, float constants, jump tables,
/// functions to inline and functions never called.
fn large_program() -> String {
    let (mut text, mut calls) = (String::new(), String::new());
    for n in 0..N_FUNCTIONS {
        let (label, mask) = (n % 97, n % 7);
        write!(
            text,
            "fn small{n}(x: uint): uint {{ return x * 3 + {n}; }}
fn step{n}(x: uint): uint {{
    if (x as double < -{label}.5) {{ print(\"never {label}\"); }}
    switch (x as long + 5) {{ case 0 {{ out(0); }} case 1, 3 {{ out(1); }} case 2, 4 {{ out(2); }} }}
    return small{n}(x) ^ {mask};
}}
"
        )
        .unwrap();
        if n % 5 != 0 {
            writeln!(calls, "    x = step{n}(x);").unwrap();
        }
    }
    format!("{text}fn main(): int {{\n    let x: uint = 1;\n{calls}    out(x);\n    return 0;\n}}\n")
}

/// Several batches of callers that are compiled again. Each has a callee that is small only once its switch is a table
/// and its tracing is gone, and calls twice another that is pure because a third is.
fn revised_program() -> String {
    let (mut text, mut calls) = (String::new(), String::new());
    let tracing = "if (traces) { out(x * 3 + 1); out(x * 5 + 2); out(x * 7 + 3); }\n".repeat(8);
    for n in 0..N_REVISED {
        let (other, entry) = (n * 7 % N_REVISED, n % 50);
        write!(
            text,
            "let scale{n}: uint = {n};
fn shrinks{n}(x: uint): uint {{
    let traces = false;
    {tracing}
    switch (x & 7) {{ case 0 {{ return {entry}; }} case 1 {{ return 5; }} case 3 {{ return 9; }} else {{ return 2; }} }}
}}
fn deep{n}(x: uint): uint {{ return x < 2 ? scale{n} : deep{n}(x / 2) * 3 - deep{n}(x / 5); }}
fn pure{n}(x: uint): uint {{
    while (x > 9) {{ x = x / 2 + deep{other}(x) % 3; }}
    let digits: [uint; 10];
    digits[x] = x;
    return digits[x / 2 * 2];
}}
pub fn caller{n}(x: uint): uint {{
    for (i in 0..x & 15) {{ x += shrinks{other}(x); }}
    return pure{n}(x & 63) * 5 + pure{n}(x & 63) / 2 + x;
}}
"
        )
        .unwrap();
        writeln!(calls, "    x = caller{n}(x);").unwrap();
    }
    format!("{text}fn main(): int {{\n    let x: uint = 1;\n{calls}    out(x);\n    return 0;\n}}\n")
}
