//! The links of `sic-cc`. Most run with no other program in reach.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use crate::common::{require, run, sic_cc_path};
use crate::{GOOD, LIBRARY, MAIN_C, Project, TWICE_C, expect_failure};

fn project() -> Project {
    Project::new(&[("main.c", MAIN_C), ("twice.c", TWICE_C)])
}

fn holds(project: &Project, file: &str, text: &str) -> bool {
    project.read(file).windows(text.len()).any(|bytes| bytes == text.as_bytes())
}

fn is_linked_by_cc(project: &Project, file: &str) -> bool {
    holds(project, file, "_IO_stdin_used")
}

#[test]
fn every_kind_of_input_links_into_one_result() {
    let project = project();
    project.write("other.si", LIBRARY);
    project.write("good.si", GOOD);
    project.cc_output("-c twice.c -o twice.obj");
    project.build("twice.c --emit=staticlib -o lib/libtwice.a");
    project.cc_output("-shared twice.obj -o twice.so");
    let others = ["twice.c", "other.si", "twice.obj", "lib/libtwice.a", "-Llib -ltwice", "twice.so -Wl,-rpath,$ORIGIN"];
    let commands = others.into_iter().flat_map(|other| [format!("main.c {other}"), format!("-O2 {other} main.c -lm")]);
    for arguments in commands.chain(["good.si".into(), "good.si twice.c -pthread".into()]) {
        project.cc_output(&arguments);
        assert_eq!(project.output_of("a.out"), "42\n", "{arguments}");
    }
    fs::remove_file(project.path("a.out")).unwrap();
    run(project.cc_command("main.c -ltwice").env("LIBRARY_PATH", "lib").env("PATH", "/absent")).expect_success();
    assert_eq!(project.output_of("a.out"), "42\n");
}

#[test]
fn a_library_is_found_by_its_name_and_the_run_path() {
    let project = project();
    let usual = "-Wl,-O1,-Bsymbolic-functions,-z,relro,-z,now,-znoexecstack -Wl,--as-needed,--build-id,--gc-sections";
    project.cc_output(&format!("-shared -fPIC twice.c -o libtwice.so -Wl,-soname,libtwice.so.1 {usual}"));
    fs::create_dir(project.path("lib")).unwrap();
    fs::copy(project.path("libtwice.so"), project.path("lib/libtwice.so.1")).unwrap();
    let ways = ["-Wl,-rpath,$ORIGIN/lib", "-Wl,--rpath=/absent -Wl,-rpath -Wl,$ORIGIN/lib", "-Xlinker -R$ORIGIN/lib"];
    for way in ways {
        project.cc_output(&format!("main.c -Wl,--start-group -L. -ltwice -Wl,--end-group {way} {usual}"));
        assert_eq!(project.output_of("a.out"), "42\n", "{way}");
    }
}

#[test]
fn options_choose_what_is_kept_and_shown() {
    let project = project();
    project.write("spare.c", "int spare_function(void) { return 1; }");
    project.build("spare.c --emit=staticlib");
    project.cc_output("-shared spare.c -o libspare.so");
    for (arguments, text, is_held) in [
        ("spare.a", "spare_function", false),
        ("-Wl,--whole-archive spare.a -Wl,--no-whole-archive", "spare_function", true),
        ("-Wl,--whole-archive,spare.a,--no-whole-archive", "spare_function", true),
        ("-L. -lspare", "libspare.so", false),
        ("-L. -Wl,--no-as-needed -lspare", "libspare.so", true),
    ] {
        project.cc_output(&format!("main.c twice.c {arguments}"));
        assert_eq!(holds(&project, "a.out", text), is_held, "{arguments}");
    }

    let finder = "int puts(const char *); void *dlsym(void *, const char *);
        int main(void) { puts(dlsym(0, \"twice\") ? \"found\" : \"absent\"); }";
    project.write("finder.c", finder);
    for (flags, expected) in [
        ("", "absent\n"),
        ("-rdynamic", "found\n"),
        ("-Wl,-E", "found\n"),
        ("-rdynamic -fvisibility=hidden", "absent\n"),
    ] {
        project.cc_output(&format!("finder.c twice.c -ldl {flags}"));
        assert_eq!(project.output_of("a.out"), expected, "{flags}");
    }

    project.cc_output("-shared main.c");
    for flags in ["-Wl,--no-undefined", "-Wl,-z,defs", "-z defs"] {
        expect_failure(&project.cc(&format!("-shared main.c {flags}")), 1, "no library defines `twice`");
    }
}

#[test]
fn the_systems_compiler_links_only_what_needs_it() {
    let project = project();
    project.write("map", "{ global: main; local: *; };");
    project.write("bits.c", "int __popcountdi2(long); int twice(int x) { return __popcountdi2(3) * x; }");
    project.cc_output("main.c twice.c -s");
    expect_failure(&project.cc("main.c twice.c -Wl,--version-script,map"), 1, "does not take `--version-script`");
    if !require("cc") {
        return;
    }
    run(Command::new("cc").args(["-c", "twice.c"]).current_dir(project.path(""))).expect_success();
    for (arguments, is_by_cc) in [
        ("twice.c", false),
        ("twice.o", true),
        ("bits.c", true),
        ("twice.c -Wl,--version-script,map", true),
        ("twice.c -Xlinker --defsym -Xlinker other=main", true),
        ("twice.c -no-pie", true),
    ] {
        run(project.cc_command(&format!("main.c {arguments}")).env("CC", "cc")).expect_success();
        assert_eq!(project.output_of("a.out"), "42\n", "{arguments}");
        assert_eq!(is_linked_by_cc(&project, "a.out"), is_by_cc, "{arguments}");
    }
}

#[test]
fn sic_is_never_its_own_system_compiler() {
    let project = project();
    project.cc_output("-c twice.c");
    project.write("script/cc", &format!("#!/bin/sh\nexec '{}' \"$@\"\n", sic_cc_path().display()));
    fs::set_permissions(project.path("script/cc"), Permissions::from_mode(0o755)).unwrap();
    fs::create_dir(project.path("link")).unwrap();
    ["link/cc", "link/sic-cc"].into_iter().for_each(|name| symlink(sic_cc_path(), project.path(name)).unwrap());
    let own = format!("{}:{}", project.path("link").display(), project.path("script").display());
    let with_system = format!("{own}:{}", std::env::var("PATH").unwrap());
    let has_cc = require("cc");
    for cc in ["", "cc", "sic-cc", "ccache sic-cc", "script/cc"] {
        let run_in = |path: &str, mut command: Command| run(command.env("PATH", path).env("CC", cc));
        run_in(&own, project.command("main.c twice.o")).expect_success();
        assert_eq!(project.output_of("main"), "42\n", "{cc}");
        let needing_cc = || project.cc_command("main.c twice.o -Wl,--defsym=other=main");
        expect_failure(&run_in(&own, needing_cc()), 1, "There is no `cc`");
        if has_cc {
            run_in(&with_system, needing_cc()).expect_success();
            assert!(is_linked_by_cc(&project, "a.out"), "{cc}");
        }
    }
}
