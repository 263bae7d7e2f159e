//! A function that is cut into regions behaves, and is shown, as one function.

use std::fs;

use serde_json::Value;

use crate::cases::{trials, valid_cases};
use crate::common::route::{LEVELS, Route, Target};
use crate::common::{Outcome, case, each, expect_none, require, run, sic, temp_dir, write_file};

/// It cuts between almost any two statements.
const TINY: &str = "--region-size=1";
const NEVER: &str = "--region-size=1000000000";

/// What sic says, and the file that it writes.
fn build(source: &str, flags: &[&str]) -> (Outcome, Vec<u8>) {
    let folder = temp_dir();
    write_file(&folder, "test.si", source);
    let outcome = run(sic().current_dir(&folder).args(flags).args(["test.si", "-o", "output"]));
    (outcome, fs::read(folder.path().join("output")).unwrap_or_default())
}

fn assembly(source: &str, flags: &[&str]) -> String {
    let (outcome, text) = build(source, &[flags, &["-S", "--verify-each"]].concat());
    outcome.expect_success();
    let text = String::from_utf8(text).unwrap();
    text.split_once("f:\n").unwrap().1.split("\n\n").next().unwrap().to_owned()
}

/// Long enough to be cut with no flag. `f` has floats, strings, tables, traps and returns all along.
fn long_program() -> String {
    let step = |i| {
        format!(
            "let v{i}: int = x * 3 + {i}; switch (v{i} & 3) {{ case 0 {{ x += 1; }} case 1 {{ x ^= v{}; }} case 2 {{ x -= 7; }}
                case 3 {{ x = x / (n + 1); }} }} if (x as double == {i}.5) {{ print(\"never {i}\"); return 0; }}\n",
            i / 2
        )
    };
    format!(
        "fn f(n: int): int {{ let x: int = n;\n{} return x; }} fn main(): int {{ out(f(1)); return 0; }}",
        each(9000, step)
    )
}

#[test]
fn every_case_runs_when_cut() {
    let cases = valid_cases();
    let mut routes = LEVELS.map(|level| Route::new(Target::Native, level)).to_vec();
    routes.extend((require("nasm") && require("ld")).then(|| Route::new(Target::Nasm, "-O2")));
    let routes = routes.into_iter().map(|route| route.verified().with(TINY));
    expect_none(routes.flat_map(|route| route.failures(&trials(&cases, &route))));
}

#[test]
fn errors_are_those_of_the_whole_function() {
    let folder = temp_dir();
    let filler = "n += 1; ".repeat(8);
    let bodies = [
        "let a: int; # let a: int; return n;",
        "let a = 1; # let a: long; return n;",
        "let a: int; # a = 1; let a = 2; return n;",
        "# let n: int; return n;",
        "n = a; # let a: int; return n;",
        "let a: void; # a = g(); return n;",
        "let G: int = 1; # let a: [int; G] = [1, 2]; return n;",
        "let a: [int; 2]; # let s = a; # s = a; return n;",
        "if (n > 0) { return 1; } # n = 2;",
        "{ let a: [int; 200000000]; } # { let b: [int; 200000000]; } return n;",
        "# else { n = 1; } return n;",
        "# n = (1; # n = 2); return n;",
    ];
    let program = |body: &str| {
        format!("const G: int = 2; fn g() {{}} pub fn f(n: int): int {{ {filler} {} }}", body.replace('#', &filler))
    };
    let mut sources: Vec<_> =
        (0..).zip(bodies).map(|(i, body)| write_file(&folder, &format!("{i}.si"), program(body))).collect();
    let check = |sources: &[_], flags: &[&str]| {
        run(sic().args(flags).args(["-c", "--out-dir=out"]).args(sources).current_dir(&folder))
    };
    for source in sources.chunks(1) {
        assert!(check(source, &[NEVER]).stderr_text().contains("error"), "{source:?}");
    }
    sources.extend(case::all().into_iter().filter(|case| case.error.is_some()).map(|case| case.path));
    for flags in [&[TINY, "-j1"][..], &[TINY, "-O2", "-j4"]] {
        assert_eq!(check(&sources, flags), check(&sources, &[NEVER]), "{flags:?}");
    }
}

#[test]
fn an_error_in_a_long_function_is_reported_on_any_number_of_threads() {
    let broken = long_program().replace("v4000 & 3", "v4001 & 3");
    let (outcome, output) = build(&broken, &["-j1"]);
    assert!(outcome.stderr_text().contains("unknown variable `v4001`") && output.is_empty(), "{outcome:?}");
    assert_eq!(build(&broken, &["-j4", "-O2"]), (outcome, output));
}

#[test]
fn output_depends_on_neither_the_threads_nor_the_layout() {
    let program = long_program();
    let spread = program.replace("; ", "; /* ;({ let */\r\n\t").replace('x', "a_name_that_is_much_longer");
    for flags in [["-O1", "--emit=exe"], ["-O2", "--emit=obj"], ["-O1", "--emit=asm"]] {
        let bytes = |source: &str, other: &str| build(source, &[&flags[..], &[other]].concat()).1;
        let alone = bytes(&program, "-j1");
        assert!(!alone.is_empty() && alone != bytes(&program, NEVER), "{flags:?}: it was not cut");
        assert!(alone == bytes(&program, "-j2") && alone == bytes(&program, "-j7"), "{flags:?}");
        assert!(alone == bytes(&spread, "-j2"), "{flags:?}");
    }
}

#[test]
fn a_long_function_gives_what_it_gives_whole() {
    let (folder, program) = (temp_dir(), long_program());
    let source = write_file(&folder, "long.si", program);
    let output = |flags: [&str; 2]| run(sic().arg("--run").args(flags).arg(&source)).expect_success().stdout_text();
    let expected = output(["-O1", NEVER]);
    LEVELS.into_iter().for_each(|level| assert_eq!(output([level, "-j3"]), expected, "{level}"));
}

#[test]
fn a_variable_that_is_never_read_goes_with_its_stores() {
    // `second` is read, but only for `third`.
    let function = |dead: &str| format!("pub fn f(n: int): int {{ {dead} return n; }}");
    let steps =
        "first = n * 7777; n += 1; second = first * 7777; n += 1; if (n > 0) { third = second * 7777; } n += 1;";
    let declared = format!("let first: int; let second: int; let third: int; n += 1; {steps} {steps}");
    for level in ["-O1", "-O2"] {
        assert!(!assembly(&function(&declared), &[level, TINY]).contains("7777"), "{level}");
        assert!(assembly(&function(&format!("{declared} n += third;")), &[level, TINY]).contains("7777"), "{level}");
    }
}

#[test]
fn code_after_the_last_return_goes() {
    let source =
        "extern fn absent(); pub fn f(n: int) { n += 1; n += 2; n += 3; out(n); return; n += 1; absent(); absent(); }";
    assert!(!assembly(source, &[TINY]).contains("absent"));
}

#[test]
fn constants_cross_a_cut() {
    let function = |change: &str| {
        format!("pub fn f(n: int): int {{ let d = 2 + 5; n += 1; n += 2; {change} n += 3; n = n / d; return n; }}")
    };
    assert!(!assembly(&function(""), &["-O2", TINY]).contains("idiv"));
    for change in ["if (n > 5) { d = 3; }", "while (true) { d = d + 1; if (d > n) { break; } }"] {
        assert!(assembly(&function(change), &["-O2", TINY]).contains("idiv"), "{change}");
    }
}

#[test]
fn checked_lengths_cross_a_cut() {
    let checks = |first: &str| {
        let source = format!(
            "pub fn f(a: [int], n: int) {{ n += 1; {first} n += 2; a[3] = n; n += 3; a[9] = n; n += 4; a[0] = n; }}"
        );
        assembly(&source, &["-O2", TINY]).matches("trap_index").count()
    };
    assert_eq!(checks("a[9] = 1;"), 1);
    assert_eq!(checks("a[8] = 1;"), 2);
    assert_eq!(checks("if (n > 0) { a[9] = 1; }"), 3);
}

#[test]
fn dumps_show_one_function_and_change_nothing() {
    let source = "fn main(): int { let a: int = 1; out(a); a += 2; out(a); a += 3; out(a); return 0; }";
    let (cut, bytes) = build(source, &["-O2", TINY, "--dump-after=ssa"]);
    assert_eq!(cut.stderr_text().matches("fn main").count(), 1);
    assert_eq!(cut, build(source, &["-O2", NEVER, "--dump-after=ssa"]).0);
    assert!(bytes == build(source, &["-O2", TINY]).1);
}

#[test]
fn timings_show_one_function() {
    let (outcome, _) = build(&long_program(), &["-j2", "--time-passes=json"]);
    let json: Value = serde_json::from_slice(&outcome.expect_success().stderr).unwrap();
    let named =
        |list: &str, name: &str| json[list].as_array().unwrap().iter().filter(|row| row["name"] == name).count();
    assert_eq!((named("slowest_functions", "f"), named("passes", "join-regions")), (1, 1), "{json}");
}

#[test]
fn many_variables_that_both_arms_store_stay_within_the_budget() {
    let lets = each(8000, |i| format!("let v{i}: int;\n"));
    let arms = each(8000, |i| format!("if (x > {i}) {{ v{i} = {i}; }} else {{ v{i} = x; }}\n"));
    let source = format!("pub fn f(x: int): int {{ {lets} {arms} return {}0; }}", each(8000, |i| format!("v{i} + ")));
    let (outcome, _) = build(&source, &["-c", "--time-passes=json"]);
    let json: Value = serde_json::from_slice(&outcome.expect_success().stderr).unwrap();
    assert!(json["passes"].to_string().contains("join-regions") && json["fallbacks"] == Value::Array(vec![]), "{json}");
}
