//! The routes through other programs: `$CC`, `nasm` and `ld`.

use crate::common::{require, run};
use crate::{GOOD, LIBRARY, Project, expect_failure};

const CALLER: &str = "extern fn twice(x: int): int; extern fn cbrt(x: double): double;
                      fn main(): int { out(twice(21)); out(cbrt(8.0)); return 0; }";

#[test]
fn a_program_with_no_extern_needs_no_other_program() {
    let project = Project::new(&[("a.si", GOOD)]);
    run(project.command("a.si -lm").env("PATH", "").env("TMPDIR", "absent")).expect_success();
    assert_eq!(project.output_of("a"), "42\n");
}

#[test]
fn externs_are_linked_from_each_kind_of_library() {
    if !(require("cc") && require("nasm") && require("ar")) {
        return;
    }
    let project = Project::new(&[("a.si", CALLER), ("libtwice.si", LIBRARY), ("tmp/kept", "")]);
    for assembler in ["builtin", "nasm"] {
        project.build(&format!("libtwice.si --assembler={assembler} --emit=obj,staticlib --out-dir static"));
        project.build(&format!("libtwice.si --assembler={assembler} --emit=shared --out-dir shared"));
        for library in ["static/libtwice.o", "static/libtwice.a", "shared/libtwice.so", "-L static -ltwice"] {
            let mut sic = project.command(&format!("--run --assembler={assembler} a.si {library}"));
            let outcome = run(sic.env("TMPDIR", project.path("tmp"))).expect_success();
            assert_eq!(
                (outcome.stdout_text().as_str(), outcome.stderr_text().as_str()),
                ("42\n2.0\n", ""),
                "{library}"
            );
        }
    }
    assert_eq!(project.list("tmp"), "kept");
}

#[test]
fn a_file_for_the_linker_may_have_a_version_or_capitals() {
    if !require("cc") {
        return;
    }
    let project = Project::new(&[("a.si", CALLER), ("twice.si", LIBRARY)]);
    for (kind, file) in [("shared", "lib/libx.so.1"), ("shared", "lib/libx-2.0.so.1.0.2k"), ("obj", "X.O")] {
        project.build(&format!("twice.si --emit={kind} -o {file}"));
        assert_eq!(project.sic(&format!("--run a.si {file}")).expect_success().stdout_text(), "42\n2.0\n", "{file}");
    }
}

#[test]
fn a_failing_linker_is_quoted() {
    if !require("cc") {
        return;
    }
    let project = Project::new(&[("a.si", CALLER), ("a", "old")]);
    let outcome = project.sic("a.si");
    expect_failure(&outcome, 1, "sic: error: the linker `cc` failed on a.si");
    expect_failure(&outcome, 1, "twice");
    assert_eq!(project.text("a"), "old");
}

#[test]
fn a_missing_tool_is_named() {
    let project = Project::new(&[("a.si", CALLER), ("b.si", GOOD)]);
    expect_failure(&run(project.command("a.si").env("CC", "no-such-cc -m64")), 1, "cannot run the linker `no-such-cc`");
    let outcome = run(project.command("b.si --assembler=nasm").env("PATH", project.path("")));
    expect_failure(&outcome, 1, "cannot run the assembler `nasm`");
    assert_eq!(project.list(""), "a.si b.si");
}

#[test]
fn an_executable_needs_main_on_every_route() {
    let project = Project::new(&[("a.si", LIBRARY), ("b.si", "extern fn f();")]);
    for arguments in ["a.si", "a.si --assembler=nasm", "b.si", "b.si --assembler=nasm"] {
        expect_failure(&project.sic(arguments), 1, ".si:1:1: error: ");
    }
}

#[test]
fn linked_results_do_not_record_the_temporary_folder() {
    if !(require("cc") && require("nasm")) {
        return;
    }
    let project = Project::new(&[("a.si", GOOD)]);
    for options in ["--emit=shared", "--assembler=nasm", "--assembler=nasm -g"] {
        let [first, second] = [(); 2].map(|()| project.sic(&format!("a.si {options} -o -")).expect_success().stdout);
        assert!(first == second, "{options}");
    }
}
