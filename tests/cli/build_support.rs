//! Depfiles, response files and the jobserver.

use std::fs::OpenOptions;
use std::io::{Read, Write};
use std::os::unix::fs::OpenOptionsExt;

use crate::common::{require, run};
use crate::measuring::tracks;
use crate::{GOOD, Project, large_program};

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

fn batch_project() -> (Project, String) {
    let project = Project::new(&[]);
    let names: Vec<String> = (0..8).map(|n| format!("{n}.si")).collect();
    names.iter().for_each(|name| project.write(name, &large_program(1500)));
    (project, format!("--time-trace=trace.json --out-dir out {}", names.join(" ")))
}

#[test]
fn jobserver_tokens_bound_the_threads_and_are_returned() {
    let (project, arguments) = batch_project();
    project.shell("mkfifo tokens").expect_success();
    let mut options = OpenOptions::new();
    let mut fifo = options.read(true).write(true).custom_flags(libc::O_NONBLOCK).open(project.path("tokens")).unwrap();
    for auth in ["fifo:tokens", "3,4"] {
        for tokens in ["", "x"] {
            fifo.write_all(tokens.as_bytes()).unwrap();
            let script = format!("MAKEFLAGS='-j2 --jobserver-auth={auth}' \"$SIC\" {arguments} 3<>tokens 4<>tokens");
            project.shell(&script).expect_success();
            let tracks = tracks(&project);
            assert!(!tokens.is_empty() || tracks.len() == 1, "{auth}: {tracks:?}");
            assert!(!tracks.iter().any(|track| track.contains("worker 2") || track.contains("helper 2")), "{tracks:?}");
            let mut returned = [0; 8];
            let count = fifo.read(&mut returned).unwrap_or(0);
            assert_eq!(&returned[..count], tokens.as_bytes(), "{auth}");
        }
    }
}

#[test]
fn a_jobserver_that_is_gone_is_ignored() {
    let (project, arguments) = batch_project();
    for auth in ["3,4", "-2,-2", "fifo:absent", "nonsense"] {
        let outcome = run(project.command(&arguments).env("MAKEFLAGS", format!("-j2 --jobserver-auth={auth}")));
        assert_eq!(outcome.expect_success().stderr_text(), "");
        assert_eq!(project.output_of("out/7"), "42\n");
    }
}
