//! Whatever goes wrong around sic, an output is the old file or the whole new one, and nothing else is left.

#![expect(unsafe_code, reason = "user ids and signals, through libc")]

use std::fs::{self, Permissions};
use std::io::Read;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, Stdio};

use crate::common::{self, Status, run};
use crate::{GOOD, Project, expect_failure, large_program};

#[test]
fn a_full_disk_leaves_the_old_file() {
    let project = Project::new(&[("a.si", &large_program(2000)), ("a", "old")]);
    expect_failure(&project.shell("ulimit -f 8; \"$SIC\" a.si"), 1, "cannot write a: File too large");
    assert_eq!((project.text("a").as_str(), project.list("").as_str()), ("old", "a a.si"));
    symlink("/dev/full", project.path("full")).unwrap();
    expect_failure(&project.sic("a.si -o full"), 1, "No space left on device");
}

#[test]
fn a_full_standard_output_is_an_error() {
    let project = Project::new(&[("a.si", GOOD), ("b.si", GOOD)]);
    let texts = ["--help", "-h", "--version", "--man", "--completions=bash", "--list-passes"];
    let results = ["a.si -o -", "a.si --emit=ir", "a.si b.si --emit=ast", "a.si -MF -", "a.si --time-trace=-"];
    for arguments in texts.into_iter().chain(results) {
        let outcome = project.shell(&format!("\"$SIC\" {arguments} > /dev/full"));
        expect_failure(&outcome, 1, "cannot write standard output: No space left on device");
    }
}

#[test]
fn a_read_only_folder_leaves_the_old_file() {
    let project = Project::new(&[("a.si", GOOD), ("out/a", "old")]);
    // Permissions do not bind root, so another user runs a copy that it can reach.
    project.shell("cp \"$SIC\" sic && chmod a+rX . sic a.si && chmod 555 out").expect_success();
    let mut command = Command::new(project.path("sic"));
    // SAFETY: `geteuid` takes no arguments and cannot fail.
    if unsafe { libc::geteuid() } == 0 {
        command.uid(65534).gid(65534);
    }
    let outcome = run(command.current_dir(project.path("")).args(["a.si", "-o", "out/a"]));
    expect_failure(&outcome, 1, "cannot write out/a: Permission denied");
    assert_eq!((project.text("out/a").as_str(), project.list("out").as_str()), ("old", "a"));
    fs::set_permissions(project.path("out"), Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn a_closed_pipe_ends_sic_quietly() {
    let project = Project::new(&[("a.si", &large_program(5000))]);
    let mut sic = project.command("a.si --emit=ir").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(sic.stdout.take());
    let output = sic.wait_with_output().unwrap();
    assert_eq!((output.status.code(), String::from_utf8_lossy(&output.stderr).as_ref()), (Some(1), ""));
}

fn send(child: &Child, signal: i32) {
    // SAFETY: `kill` takes no pointers, and a child that has not been waited for keeps its number.
    assert_eq!(unsafe { libc::kill(child.id() as i32, signal) }, 0);
}

#[test]
fn a_kill_in_mid_write_leaves_the_old_file() {
    let project = Project::new(&[("a.si", &large_program(5000)), ("a", "old")]);
    for signal in [libc::SIGKILL, libc::SIGTERM] {
        // The executable is written but has no name yet, while the IR waits on a full pipe.
        let mut sic = project.command("a.si --emit=exe,ir").stdout(Stdio::piped()).spawn().unwrap();
        sic.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
        send(&sic, signal);
        assert_eq!(sic.wait().unwrap().signal(), Some(signal));
        assert_eq!((project.text("a").as_str(), project.list("").as_str()), ("old", "a a.si"));
    }
}

#[test]
fn an_interrupted_link_leaves_no_temporary_files() {
    let project = Project::new(&[("a.si", GOOD), ("linker.sh", "kill -TERM $PPID"), ("tmp/kept", "")]);
    let mut sic = project.command("a.si --emit=shared");
    let outcome = run(sic.env("CC", "sh linker.sh").env("TMPDIR", project.path("tmp")));
    assert_eq!(outcome.status, Status::Signal(libc::SIGTERM));
    assert_eq!((project.list("tmp").as_str(), project.list("").as_str()), ("kept", "a.si linker.sh tmp"));
}

#[test]
fn a_running_executable_is_rebuilt() {
    let project = Project::new(&[("a.si", "fn main(): int { let b: [byte; 1]; read(b); out(1); return 0; }")]);
    project.build("a.si");
    let running = Command::new(project.path("a")).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    project.write("a.si", GOOD);
    project.build("a.si");
    assert_eq!(running.wait_with_output().unwrap().stdout, b"1\n");
    assert_eq!((project.output_of("a").as_str(), project.list("").as_str()), ("42\n", "a a.si"));
}

#[test]
fn two_sics_writing_one_output_leave_one_of_the_two() {
    let project = Project::new(&[("a.si", &large_program(300)), ("b.si", &large_program(400))]);
    project.build("a.si b.si");
    project.build("a.si -o out/both");
    let whole = [project.read("a"), project.read("b")];
    std::thread::scope(|scope| {
        let writers = ["a.si -o out/both", "b.si -o out/both"].map(|arguments| {
            let project = &project;
            scope.spawn(move || (0..25).for_each(|_| project.build(arguments)))
        });
        while !writers.iter().all(|writer| writer.is_finished()) {
            assert!(whole.contains(&project.read("out/both")));
            std::thread::yield_now();
        }
    });
    assert_eq!(project.list("out"), "both");
}

#[test]
fn a_source_past_the_limit_is_refused_unread() {
    let project = Project::new(&[("a.si", "import \"huge.si\";")]);
    fs::File::create(project.path("huge.si")).unwrap().set_len(5 << 30).unwrap();
    for root in ["huge.si", "a.si"] {
        expect_failure(&project.shell(&format!("ulimit -v 1000000; \"$SIC\" -j1 {root}")), 1, "the limit is 2 GiB");
    }
}

#[test]
fn running_out_of_memory_leaves_the_old_file() {
    let long_function = format!("pub fn f(x: int): int {{ return x{}; }}", "/x".repeat(10_000_000));
    let project = Project::new(&[("a.si", &long_function), ("a.o", "old")]);
    expect_failure(&project.shell("ulimit -v 100000; \"$SIC\" -j1 -c a.si"), 1, "sic: error: out of memory");
    assert_eq!((project.text("a.o").as_str(), project.list("").as_str()), ("old", "a.o a.si"));
}

#[test]
fn threads_do_not_use_up_a_limited_address_space() {
    let project = Project::new(&[("a.si", &large_program(100_000))]);
    for kilobytes in [200_000, 260_000, 400_000] {
        let script = format!("ulimit -v {kilobytes}; \"$SIC\" -j16 a.si && ./a");
        assert_eq!(project.shell(&script).stdout_text(), "42\n");
    }
}

#[test]
fn a_path_need_not_be_utf8() {
    use std::os::unix::ffi::OsStrExt;
    let project = Project::new(&[]);
    let source = project.path("").join(std::ffi::OsStr::from_bytes(b"caf\xe9.si"));
    fs::write(&source, GOOD).unwrap();
    run(project.command("-g -MD --time-passes=json --emit=exe,asm,header").arg(&source)).expect_success();
    assert_eq!(common::run_executable(source.with_extension(""), b"").stdout_text(), "42\n");
}
