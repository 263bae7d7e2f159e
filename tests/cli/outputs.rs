//! Where results go, and what they never replace.

use std::fs;
use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
use std::time::SystemTime;

use crate::common::{Status, TIME_LIMIT, run_with};
use crate::{BAD, GOOD, Project, expect_failure, large_program};

#[test]
fn results_take_the_stem_and_go_to_the_current_folder() {
    let project = Project::new(&[("src/a.b.si", GOOD)]);
    project.build("src/a.b.si --emit=exe,staticlib,header,wasm,wat -S -c");
    assert_eq!(project.list(""), "a.b a.b.a a.b.asm a.b.h a.b.o a.b.wasm a.b.wat src");
    assert_eq!(project.list("src"), "a.b.si");
    assert_eq!(project.output_of("a.b"), "42\n");
}

#[test]
fn several_kinds_equal_those_made_alone() {
    let project = Project::new(&[("a.si", GOOD)]);
    let kinds = ["wasm", "obj", "ir", "exe", "header", "asm", "ast", "tokens", "wat", "staticlib"];
    project.build(&format!("a.si --out-dir together --emit={}", kinds.join(",")));
    for kind in kinds {
        project.build(&format!("a.si --out-dir alone --emit={kind}"));
    }
    assert_eq!(project.list("together"), project.list("alone"));
    for name in project.list("alone").split(' ') {
        assert!(project.read(&format!("together/{name}")) == project.read(&format!("alone/{name}")), "{name}");
    }
}

#[test]
fn gsisis_form_writes_the_executable_and_its_assembly() {
    let project = Project::new(&[("a.si", GOOD)]);
    project.build("a.si new.dir/out");
    assert_eq!(project.list("new.dir"), "out out.asm");
    assert_eq!(project.output_of("new.dir/out"), "42\n");
    assert!(project.text("new.dir/out.asm").contains("_start"));
}

#[test]
fn standard_streams_are_read_and_written() {
    let project = Project::new(&[("a.si", GOOD)]);
    let piped = run_with(&mut project.command("- -o -"), GOOD.as_bytes(), TIME_LIMIT).expect_success();
    project.build("a.si");
    assert!(piped.stdout == project.read("a"));
    expect_failure(&run_with(&mut project.command("-"), BAD.as_bytes(), TIME_LIMIT), 1, "<stdin>:2:12: error: ");
    for kind in ["ir", "ast", "tokens"] {
        assert!(project.sic(&format!("a.si --emit={kind}")).expect_success().stdout_text().contains("main"));
    }
    assert_eq!(project.list(""), "a a.si");
}

#[test]
fn check_and_failure_write_nothing() {
    let project = Project::new(&[("good.si", GOOD), ("bad.si", BAD), ("no_main.si", "fn f() {}"), ("old", "old")]);
    project.build("--check good.si no_main.si -MD --out-dir new");
    expect_failure(&project.sic("--check bad.si"), 1, "bad.si:2:12");
    expect_failure(&project.sic("bad.si -MD -o new/x"), 1, "bad.si:2:12");
    expect_failure(&project.sic("bad.si -o old"), 1, "bad.si:2:12");
    // The object alone could be made.
    expect_failure(&project.sic("no_main.si --emit=obj,exe"), 1, "no_main.si:1:1");
    assert_eq!((project.list("").as_str(), project.text("old").as_str()), ("bad.si good.si no_main.si old", "old"));
}

#[test]
fn run_passes_on_streams_status_and_signals() {
    let echo = "fn main(): int { let b: [byte; 9]; print(b[..read(b)]); return 7; }";
    let project = Project::new(&[("echo.si", echo), ("trap.si", "fn main(): int { let z = 0; return 1 / z; }")]);
    let outcome = run_with(&mut project.command("--run echo.si"), b"hello", TIME_LIMIT);
    assert_eq!((outcome.stdout_text().as_str(), outcome.status), ("hello", Status::Exit(7)));
    assert_eq!(project.sic("--run trap.si").status, Status::Signal(libc::SIGFPE));
    assert_eq!(project.list(""), "echo.si trap.si");
    assert_eq!(project.sic("--run echo.si -o kept").status, Status::Exit(7));
    assert_eq!(project.list(""), "echo.si kept trap.si");
}

#[test]
fn a_batch_goes_on_after_a_bad_file_and_reports_in_input_order() {
    // The first takes longest, so the others overtake it.
    let project = Project::new(&[("slow.si", &(large_program(5000) + "fn f() { x; }"))]);
    let mut arguments = String::from("-j4 --error-format=short --out-dir out slow.si absent.si");
    let mut expected = vec!["slow.si".to_owned(), "sic".to_owned()];
    for n in 0..40 {
        project.write(&format!("{n}.si"), if n % 2 == 0 { GOOD } else { BAD });
        arguments += &format!(" {n}.si");
        expected.extend((n % 2 == 1).then(|| format!("{n}.si")));
    }
    let outcome = project.sic(&arguments);
    expect_failure(&outcome, 1, "cannot read absent.si: No such file or directory\n");
    assert_eq!(outcome.stderr_text().lines().map(|line| line.split(':').next().unwrap()).collect::<Vec<_>>(), expected);
    assert_eq!(project.list("out").split(' ').count(), 20);
    assert_eq!(project.output_of("out/38"), "42\n");
}

#[test]
fn a_batch_prints_in_input_order() {
    let project = Project::new(&[("slow.si", &large_program(3000)), ("quick.si", GOOD)]);
    let ir = |files: &str| project.sic(&format!("-j2 --emit=ir {files}")).expect_success().stdout;
    assert!(ir("slow.si quick.si") == [ir("slow.si"), ir("quick.si")].concat());
}

#[test]
fn no_output_replaces_an_input() {
    let root = format!("import \"part.h\";\n{GOOD}");
    let files = [("part.si", root.as_str()), ("part.h", "fn f() {}"), ("plain", GOOD), ("part.si.si", GOOD)];
    let project = Project::new(&files);
    symlink("part.si", project.path("soft")).unwrap();
    fs::hard_link(project.path("part.si"), project.path("hard")).unwrap();
    for arguments in [
        "part.si -o part.si",
        "part.si -o ./soft",
        "part.si -o hard",
        "part.si --emit=obj,header",
        "part.si -MF part.h",
        "--check part.si --time-trace=part.h",
        "plain",
        "-j1 part.si.si part.si",
    ] {
        expect_failure(&project.sic(arguments), 1, "would replace an input");
    }
    expect_failure(&project.shell("\"$SIC\" - -o plain < plain"), 1, "would replace an input");
    for (name, text) in files {
        assert_eq!(project.text(name), text);
    }
}

#[test]
fn only_the_named_file_changes() {
    let project = Project::new(&[("a.si", GOOD), ("other", "other")]);
    symlink("other", project.path("soft")).unwrap();
    fs::hard_link(project.path("other"), project.path("hard")).unwrap();
    for name in ["soft", "hard"] {
        project.build(&format!("a.si -o {name}"));
        assert_eq!(project.output_of(name), "42\n");
    }
    assert_eq!((project.text("other").as_str(), project.list("").as_str()), ("other", "a.si hard other soft"));
}

#[test]
fn an_unchanged_output_is_kept_only_on_request() {
    let source = large_program(3000);
    let project = Project::new(&[("a.si", &source)]);
    let written = |option: &str| {
        let names = ["a", "a.h"];
        let open = |name: &str| fs::File::open(project.path(name)).unwrap();
        names.iter().for_each(|name| open(name).set_modified(SystemTime::UNIX_EPOCH).unwrap());
        project.build(&format!("a.si --emit=exe,header {option}"));
        let is_new = |name: &&str| open(name).metadata().unwrap().modified().unwrap() != SystemTime::UNIX_EPOCH;
        names.into_iter().filter(is_new).collect::<Vec<_>>().join(" ")
    };
    project.build("a.si --emit=exe,header --keep-unchanged");
    assert_eq!(written(""), "a a.h");
    assert_eq!(written("--keep-unchanged"), "");
    project.write("a.si", &source.replace("6 * 7", "6 * 8"));
    assert_eq!(written("--keep-unchanged"), "a");
    // The header keeps its length, and differs only near its end.
    project.write("a.si", &source.replace("f2999", "g2999"));
    assert_eq!(written("--keep-unchanged"), "a a.h");
    fs::set_permissions(project.path("a"), fs::Permissions::from_mode(0o600)).unwrap();
    assert_eq!(written("--keep-unchanged"), "a");
    assert_eq!(project.list(""), "a a.h a.si");
}

#[test]
fn a_folder_is_not_replaced() {
    let project = Project::new(&[("a.si", GOOD), ("a/kept", "")]);
    expect_failure(&project.sic("a.si"), 1, "cannot write a: Is a directory");
    expect_failure(&project.sic("a.si -o a/kept/x"), 1, "cannot write a/kept/x: Not a directory");
    assert_eq!(project.list("a"), "kept");
}

#[test]
fn permissions_follow_the_umask() {
    let project = Project::new(&[("a.si", GOOD), ("a", "an old file that cannot be run")]);
    project.shell("umask 027; \"$SIC\" a.si --emit=exe,obj").expect_success();
    let mode = |name| fs::metadata(project.path(name)).unwrap().permissions().mode() & 0o777;
    assert_eq!((mode("a"), mode("a.o")), (0o750, 0o640));
}

#[test]
fn devices_and_pipes_are_written_to() {
    let project = Project::new(&[("a.si", GOOD)]);
    project.build("a.si");
    // Through links of its own, a faulty sic can replace nothing that matters.
    symlink("/dev/null", project.path("null")).unwrap();
    symlink("/proc/self/fd/1", project.path("stdout")).unwrap();
    project.build("a.si -o null");
    project.shell("\"$SIC\" a.si -o stdout > redirected").expect_success();
    project.shell("mkfifo pipe; cat pipe > piped & \"$SIC\" a.si -o pipe && wait").expect_success();
    let kind = |name| fs::symlink_metadata(project.path(name)).unwrap().file_type();
    assert!(kind("null").is_symlink() && kind("stdout").is_symlink() && kind("pipe").is_fifo());
    assert!(project.read("piped") == project.read("a") && project.read("redirected") == project.read("a"));
}

#[test]
fn imports_are_found_beside_the_importer_and_then_by_option() {
    let project = Project::new(&[
        ("src/a.si", "import \"near.si\"; import \"far.si\"; fn main(): int { out(NEAR + FAR); return 0; }"),
        ("src/near.si", "const NEAR: int = 40;"),
        ("one/near.si", BAD),
        ("one/far.si", "import \"alias/near.si\"; const FAR: int = 2;"),
        ("two/far.si", BAD),
    ]);
    symlink("../src", project.path("one/alias")).unwrap();
    assert_eq!(project.sic("--run src/a.si -I absent -Ione -I two").expect_success().stdout_text(), "42\n");
    expect_failure(&project.sic("src/a.si"), 1, "src/a.si:1:");
}

#[test]
fn output_depends_on_neither_folder_environment_nor_threads() {
    let root = format!("import \"lib/part.si\";\n{}", large_program(2000));
    let [first, second] = [(); 2].map(|()| Project::new(&[("a.si", &root), ("lib/part.si", crate::LIBRARY)]));
    for level in ["-O0", "-O1", "-O2"] {
        let arguments = format!("a.si {level} -g --emit=exe,asm,obj,staticlib,header,wasm,wat,ir -MD --out-dir out");
        first.build(&format!("{arguments} -j1"));
        let mut command = second.command(&format!("{arguments} -j3"));
        crate::common::run(command.env_clear().env("TZ", "Asia/Tokyo").env("LC_ALL", "de_DE")).expect_success();
        for name in first.list("out").split(' ').map(|name| format!("out/{name}")) {
            assert!(first.read(&name) == second.read(&name), "{name} at {level}");
        }
    }
}

#[test]
fn a_prefix_map_hides_the_folder() {
    let object = |_| {
        let project = Project::new(&[("a.si", GOOD)]);
        project.shell("\"$SIC\" -c -g \"$PWD/a.si\" \"-ffile-prefix-map=$PWD=/mapped\"").expect_success();
        project.read("a.o")
    };
    let [first, second] = [0, 1].map(object);
    assert!(first == second && first.windows(7).any(|bytes| bytes == b"/mapped"));
}
