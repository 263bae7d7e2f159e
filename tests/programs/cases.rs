//! Every file of `tests/cases`, at every level and on every target.

use crate::common::case::{self, Case};
use crate::common::route::{LEVELS, Route, Target, Trial, optional_passes};
use crate::common::{Status, expect_none, require, run, sic, temp_dir};

#[test]
fn run_natively() {
    check_every_level(Target::Native);
}

#[test]
fn run_through_nasm() {
    if require("nasm") && require("ld") {
        check_every_level(Target::Nasm);
    }
}

#[test]
fn run_as_wasm() {
    check_every_level(Target::Wasm);
}

#[test]
fn run_as_wat() {
    check_every_level(Target::Wat);
}

#[test]
#[ignore = "slow: starts Node for every case"]
fn run_under_node() {
    if require("node") {
        check_every_level(Target::Node);
    }
}

#[test]
#[ignore = "slow: runs every case once for each pass"]
fn run_with_each_optional_pass_disabled() {
    let mut cases = valid_cases();
    // These count on a particular pass.
    cases.retain(|case| !case.only.iter().any(|word| word == "-O2"));
    for pass in optional_passes() {
        for target in [Target::Native, Target::Wasm] {
            let route = Route::new(target, "-O2").verified().with(format!("--disable-pass={pass}"));
            expect_none(route.failures(&trials(&cases, &route)));
        }
    }
}

#[test]
fn errors_are_placed_and_leave_no_output() {
    let cases = case::all();
    let failures = cases.iter().filter(|case| case.error.is_some()).flat_map(|case| {
        let modes = ["-O0", "-O2", "--check", "--emit=wasm"];
        // Only an executable needs a `main`.
        let applies = |mode: &&str| mode.starts_with("-O") || case.name() != "error_main_is_missing";
        modes.into_iter().filter(applies).find_map(|mode| check_error(case, mode).err())
    });
    expect_none(failures);
}

pub fn check_error(case: &Case, mode: &str) -> Result<(), String> {
    let (line, text) = case.error.as_ref().unwrap();
    let folder = temp_dir();
    let outcome = run(sic().args([mode, "--error-format=short"]).arg(&case.path).current_dir(&folder));
    let stderr = outcome.stderr_text();
    let (place, message) = stderr.lines().next().and_then(|first| first.split_once(": error: ")).unwrap_or_default();
    let is_placed = place.starts_with(&format!("{}:{line}:", case.path.display()));
    let is_clean = outcome.stdout.is_empty() && folder.path().read_dir().unwrap().next().is_none();
    if outcome.status == Status::Exit(1) && is_placed && message.contains(text) && is_clean {
        return Ok(());
    }
    Err(format!("sic {mode} {}: expected only an error with {text:?} on line {line}, got {outcome:?}", case.name()))
}

fn check_every_level(target: Target) {
    let cases = valid_cases();
    let routes = LEVELS.map(|level| Route::new(target, level).verified());
    expect_none(routes.iter().flat_map(|route| route.failures(&trials(&cases, route))));
}

pub fn valid_cases() -> Vec<Case> {
    case::all().into_iter().filter(|case| case.error.is_none()).collect()
}

/// The cases whose `// only:` words allow `route`.
pub fn trials<'a>(cases: &'a [Case], route: &Route) -> Vec<Trial<'a>> {
    let holds = |word: &String| if word == "native" { route.is_native() } else { route.flags.contains(word) };
    let allowed = cases.iter().filter(|case| case.only.iter().all(holds));
    allowed.map(|case| Trial { path: &case.path, input: &case.input, expected: &case.expected }).collect()
}
