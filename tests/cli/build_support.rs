//! Depfiles and response files.

use crate::common::require;
use crate::{GOOD, Project};

fn importing_project() -> Project {
    let root = format!("import \"a b#$.si\"; import \"far.si\";\n{GOOD}");
    Project::new(&[("src/a.si", &root), ("src/a b#$.si", ""), ("lib/far.si", ""), ("b.si", GOOD)])
}

#[test]
fn depfiles_are_written_as_gcc_writes_them() {
    let project = importing_project();
    let prerequisites = r"src/a.si src/a\ b\#$$.si lib/far.si";
    for (options, depfile, targets) in [
        ("-c -MD", "a.d", "a.o"),
        ("-c -MD -o out/x.obj", "out/x.d", "out/x.obj"),
        ("--emit=obj,header -MMD --out-dir out b.si", "out/a.d", "out/a.o out/a.h"),
        ("-MD -MF deps/a -MT $(X) -MTy -MQ $z", "deps/a", "$(X) y $$z"),
        ("-MFjoined", "joined", "a"),
    ] {
        project.build(&format!("src/a.si -I lib {options}"));
        assert_eq!(project.text(depfile), format!("{targets}: {prerequisites}\n"), "{options}");
    }
    assert_eq!(project.text("out/b.d"), "out/b.o out/b.h: b.si\n");
    project.build("src/a.si -I lib -MD -MP");
    assert_eq!(project.text("a.d"), format!("a: {prerequisites}\nsrc/a\\ b\\#$$.si:\nlib/far.si:\n"));
}

#[test]
fn make_reads_a_depfile_and_survives_a_deleted_import() {
    if !require("make") {
        return;
    }
    let project = importing_project();
    project.write("Makefile", "a:\n\t\"$$SIC\" src/a.si -I lib -MD -MP\n-include a.d\n");
    project.shell("make && make -q && ! make -q -W 'src/a b#$.si'").expect_success();
    project.shell("cp b.si src/a.si && rm lib/far.si && make").expect_success();
    assert_eq!(project.text("a.d"), "a: src/a.si\n");
}

#[test]
fn response_files_nest_and_quote() {
    let project = Project::new(&[
        ("my file.si", GOOD),
        ("@scope/b.si", GOOD),
        ("outer", "--out-dir 'the results'\n@inner -MD"),
        ("inner", "my\\ file.si"),
    ]);
    project.build("@outer @scope/b.si");
    assert_eq!(project.list("the results"), "b b.d my file my file.d");
}
