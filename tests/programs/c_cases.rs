//! Every file of `tests/c`. A valid one prints its `.out`, and any other says which error it must get.

use std::path::PathBuf;
use std::process::Command;
use std::{fs, thread};

use crate::cases::check_error;
use crate::common::case::{Behaviour, Case, End};
use crate::common::route::{LEVELS, Route, Target, Trial, optional_passes};
use crate::common::{Status, expect_none, repo_path, require, run, run_executable, sic, temp_dir, write_file};

fn sources(folder: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(repo_path("tests/c").join(folder)).unwrap();
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|ending| ending == "c"));
    paths.sort();
    paths
}

fn check(route: Route) {
    let paths = sources("valid");
    let output = |path: &PathBuf| fs::read(path.with_extension("out")).unwrap();
    let expected: Vec<_> = paths.iter().map(|path| Behaviour { stdout: output(path), end: End::Exit(0) }).collect();
    let trials: Vec<_> =
        paths.iter().zip(&expected).map(|(path, expected)| Trial { path, input: b"", expected }).collect();
    expect_none(route.verified().with("-lm").failures(&trials));
}

#[test]
fn run_at_every_level() {
    thread::scope(|scope| {
        LEVELS.into_iter().for_each(|level| _ = scope.spawn(|| check(Route::new(Target::Native, level))))
    });
}

#[test]
fn run_with_every_instruction_that_this_processor_has() {
    check(Route::new(Target::Native, "-O2").with("-march=native"));
}

#[test]
fn run_in_tiny_regions_with_debug_information() {
    ["-O1", "-O2"]
        .into_iter()
        .for_each(|level| check(Route::new(Target::Native, level).with("--region-size=1").with("-g")));
}

#[test]
fn a_repeated_call_of_libm_is_made_once() {
    let folder = temp_dir();
    let calls = |head: &str| {
        let text = format!(
            "{head} double sin(double), lgamma(double), other(double);
            static __attribute__((noinline)) double wave(double x) {{ return sin(x) + 1; }}
            double f(double x, double *to) {{
                to[0] = sin(x) + lgamma(x) + other(x) + wave(x);
                return sin(x) + lgamma(x) + other(x) + wave(x) + sin(x + 1);
            }}"
        );
        let source = write_file(&folder, "calls.c", text);
        let ir = run(sic().args(["-O2", "--emit=ir"]).arg(source)).expect_success().stdout_text();
        ["sin", "lgamma", "other", "wave"].map(|name| ir.matches(&format!("call {name}(")).count())
    };
    assert_eq!(calls(""), [3, 2, 2, 1]);
    assert_eq!(calls("int *__errno_location(void);"), [4, 2, 2, 2]);
}

#[test]
fn run_through_nasm() {
    if require("nasm") && require("ld") {
        check(Route::new(Target::Nasm, "-O2"));
    }
}

/// An object reaches its own data through the GOT, and so has other code than an executable.
#[test]
fn run_as_objects_linked_by_gcc() {
    if !require("gcc") {
        return;
    }
    let (folder, paths) = (temp_dir(), sources("valid"));
    run(sic().args(["-O2", "-c", "--verify-each", "--out-dir"]).arg(folder.path()).args(&paths)).expect_success();
    for path in paths {
        let object = folder.path().join(path.file_name().unwrap()).with_extension("o");
        run(Command::new("gcc").arg(object).args(["-lm", "-o", "case"]).current_dir(&folder)).expect_success();
        let printed = run_executable(folder.path().join("case"), b"").expect_success().stdout;
        assert!(printed == fs::read(path.with_extension("out")).unwrap(), "{}", path.display());
    }
}

#[test]
#[ignore = "slow: runs every case once for each pass"]
fn run_with_each_optional_pass_disabled() {
    for pass in optional_passes() {
        check(Route::new(Target::Native, "-O2").with(format!("--disable-pass={pass}")));
    }
}

#[test]
fn errors_and_refusals_are_placed_and_leave_no_output() {
    let cases = ["invalid", "refused"].into_iter().flat_map(sources).map(Case::read);
    expect_none(cases.filter_map(|case| check_error(&case, "--emit=obj").err()));
}

#[test]
fn one_mistake_is_one_error() {
    for path in sources("invalid") {
        let errors = run(sic().args(["--check", "--error-format=short"]).arg(&path)).stderr_text();
        assert_eq!(errors.matches(": error: ").count(), 1, "{errors}");
    }
}

#[test]
fn files_as_people_save_them_give_the_same_object() {
    let folder = temp_dir();
    let object = |text: &[u8]| {
        let (source, include) = (write_file(&folder, "case.c", text), repo_path("tests/c/valid"));
        let outcome =
            run(sic().args(["--emit=obj", "-o", "case.o", "-I"]).arg(include).arg(source).current_dir(&folder));
        assert_eq!(outcome.status, Status::Exit(0), "{outcome:?}");
        fs::read(folder.path().join("case.o")).unwrap()
    };
    for name in ["switch", "macro_va_opt", "designated_initialisers"] {
        let clean = fs::read_to_string(repo_path("tests/c/valid").join(name).with_extension("c")).unwrap();
        let saved = format!("\u{feff}{}", clean.trim_end().replace('\n', "\r\n").replace("\n    ", "\n\t"));
        assert!(object(clean.as_bytes()) == object(saved.as_bytes()), "{name}");
    }
}

/// tl2cgen wraps every condition so.
#[test]
fn a_hint_on_a_condition_costs_no_code() {
    let folder = temp_dir();
    let assembly = |condition: &str| {
        let text = format!("int f(int a, double b) {{ if ({condition}) return 3; return a; }}");
        let source = write_file(&folder, "case.c", text.as_bytes());
        run(sic().args(["-O1", "-S", "-o", "-"]).arg(source)).expect_success().stdout
    };
    assert!(assembly("__builtin_expect(!!(a == -1 || b < 0.5), 1)") == assembly("a == -1 || b < 0.5"));
}
