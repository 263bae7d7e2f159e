//! Command lines that are refused, and the texts that describe the good ones.

use crate::{GOOD, LIBRARY, Project, expect_failure};

#[test]
fn a_bad_command_line_has_status_2_and_writes_nothing() {
    let project = Project::new(&[("a.si", GOOD), ("b.si", GOOD), ("sub/a.si", GOOD), ("loop", "@loop")]);
    for (arguments, message) in [
        ("", "Usage:"),
        ("-g", "no input file"),
        ("--frobnicate a.si", "--frobnicate"),
        ("-O3 a.si", "unknown optimizer level: 3"),
        ("--opt -1 a.si", "unknown optimizer level: -1"),
        ("--passes=magic a.si", "unknown optimizer pass: magic"),
        ("--disable-pass=magic a.si", "unknown optimizer pass: magic"),
        ("--emit=pdf a.si", "pdf"),
        ("-j0 a.si", "at least 1"),
        ("a.si b.si -o x", "--out-dir"),
        ("--emit=obj,header a.si -o x", "--out-dir"),
        ("a.si -o new/", "--out-dir"),
        ("a.si sub/a.si", "a.si and sub/a.si would both write a"),
        ("-c a.si -MF ./a.o", "twice"),
        ("a.si notes.txt", "notes.txt does not end in"),
        ("a.si notes.1", "notes.1 does not end in"),
        ("a.si libx.so.d", "libx.so.d does not end in"),
        ("-E -c a.c", "-E goes with no other"),
        ("-E --check a.c", "-E goes with no other"),
        ("--check a.o libx.so.1", "no input file"),
        ("-O2 a.si out", "use -o"),
        ("-c a.si other.o", "linker"),
        ("- -", "only once"),
        ("--run a.si b.si", "one program"),
        ("--run --emit=wasm a.si", "--emit=exe"),
        ("a.si b.si -MF x.d", "one input"),
        ("a.si -MP", "need -MD"),
        ("@loop", "response files"),
    ] {
        expect_failure(&project.sic(arguments), 2, message);
        assert_eq!(project.list(""), "a.si b.si loop sub", "{arguments}");
    }
}

#[test]
fn an_ending_may_be_in_either_case() {
    let project = Project::new(&[("a.SI", GOOD)]);
    project.build("a.SI --emit=ir -o b.SIR");
    project.build("a.SI b.SIR");
    project.build("b.SIR c");
    assert_eq!(["a", "b", "c"].map(|name| project.output_of(name)), ["42\n"; 3]);
}

#[test]
fn a_lone_input_may_have_any_name() {
    for name in ["a", "a.txt", "a.A", "a.so.1"] {
        assert_eq!(Project::new(&[(name, GOOD)]).sic(&format!("--run {name}")).stdout_text(), "42\n", "{name}");
    }
}

#[test]
fn the_last_level_counts() {
    let project = Project::new(&[("a.si", GOOD)]);
    let ir = |level: &str| project.sic(&format!("--emit=ir a.si {level}")).expect_success().stdout_text();
    assert!(ir("-O2 -O0").contains("mul") && ir("--passes=").contains("mul"));
    assert!(!ir("-O0 --opt 1").contains("mul"));
}

#[test]
fn passes_are_listed_and_dumped() {
    let project = Project::new(&[("a.si", GOOD)]);
    let listing = project.sic("--list-passes").expect_success().stdout_text();
    assert!(listing.lines().any(|line| line.split_whitespace().take(2).eq(["constant-fold", "-O1"])), "{listing}");
    let dump = |option: &str| project.sic(&format!("a.si {option} --dump-fn=main")).expect_success().stderr_text();
    assert!(dump("--dump-before=constant-fold").contains("mul"));
    assert!(dump("--dump-after=constant-fold").contains("const_int 42"));
}

#[test]
fn a_dump_filter_that_prints_nothing_says_why() {
    let project = Project::new(&[("a.si", GOOD), ("b.si", LIBRARY)]);
    let stderr = |options: &str| project.sic(&format!("-c a.si b.si {options}")).expect_success().stderr_text();
    let no_pass = "--dump-before or --dump-after must name a pass that runs on `main`";
    for (options, reason) in [
        ("--dump-after=all --dump-fn=mian", "no function is named `mian`; did you mean `main`?"),
        ("--dump-after=all --dump-fn=twise", "no function is named `twise`; did you mean `twice`?"),
        ("--dump-after=all --dump-fn=other", "no function is named `other`"),
        ("--dump-after=all --dump-fn=main -O0", no_pass),
        ("--dump-fn=main", no_pass),
    ] {
        assert_eq!(stderr(options), format!("sic: warning: --dump-fn printed nothing: {reason}\n"), "{options}");
    }
    assert!(!stderr("--dump-after=all --dump-fn=twice").contains("warning"));
    let json: serde_json::Value = serde_json::from_str(&stderr("--dump-fn=other --error-format=json")).unwrap();
    assert_eq!(json["level"], "warning");
}

#[test]
fn help_completions_and_the_man_page_describe_the_options() {
    let project = Project::new(&[]);
    for arguments in ["--help", "--man", "--completions=bash", "--completions=zsh", "--completions=fish"] {
        let text = project.sic(arguments).expect_success().stdout_text().replace("\\-", "-");
        assert!(text.contains("inline-threshold"), "{arguments}: {text}");
    }
    let version = project.sic("--version").expect_success().stdout_text();
    assert_eq!(version, concat!("sic ", env!("CARGO_PKG_VERSION"), "\n"));
}
