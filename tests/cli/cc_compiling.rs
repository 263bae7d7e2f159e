//! `sic-cc` short of the link: its flags, its files' names, and what it says of itself.

use crate::common::{TIME_LIMIT, require, run, run_with};
use crate::{LIBRARY, MAIN_C, Project, TWICE_C, expect_failure};

/// The tokens that `sic-cc -E` gives.
#[track_caller]
fn expanded(project: &Project, arguments: &str) -> String {
    project.cc_output(&format!("-E -P {arguments}")).split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn results_have_gccs_names() {
    let project = Project::new(&[("src/main.c", MAIN_C), ("src/twice.c", TWICE_C), ("src/other.si", LIBRARY)]);
    project.cc_output("-c src/main.c src/twice.c src/other.si");
    project.cc_output("-c -S src/twice.c");
    project.cc_output("-fsyntax-only src/main.c");
    project.cc_output("main.o twice.o");
    assert_eq!(project.list(""), "a.out main.o other.o src twice.o twice.s");
    assert!(project.text("twice.s").contains("section .text"));
    assert_eq!(project.output_of("a.out"), "42\n");
}

#[test]
fn there_are_two_levels() {
    let project = Project::new(&[("a.c", "int f(int n) { int s = 0; while (n) s += n--; return s; }")]);
    let [quick, optimised] = ["-O1", "-O2"].map(|level| project.sic(&format!("-c a.c -o - {level}")).stdout);
    assert!(quick != optimised);
    for flags in ["", "-O0", "-Og", "-O3 -O0"] {
        assert!(project.cc(&format!("-c a.c -o - {flags}")).stdout == quick, "{flags}");
    }
    for flags in ["-O", "-O1", "-O2", "-O3", "-Os", "-Oz", "-Ofast", "-O0 -O1"] {
        assert!(project.cc(&format!("-c a.c -o - {flags}")).stdout == optimised, "{flags}");
    }
}

#[test]
fn a_language_may_be_named() {
    let project = Project::new(&[("main.txt", MAIN_C), ("twice.c", TWICE_C), ("words", "-x c 'main.txt'\n-x none")]);
    run_with(&mut project.cc_command("-x c -c - -o twice.o"), TWICE_C.as_bytes(), TIME_LIMIT).expect_success();
    project.cc_output("@words twice.o");
    assert_eq!(project.output_of("a.out"), "42\n");
    project.cc_output("-E -xc main.txt -o done.txt");
    project.cc_output("-Dtwice=wrong -x cpp-output done.txt -x none twice.o -o second");
    assert_eq!(project.output_of("second"), "42\n");
}

#[test]
fn flags_set_macros() {
    let project = Project::new(&[("a.c", "A B __STDC_VERSION__ __STRICT_ANSI__ _REENTRANT"), ("b.h", "#define B 7")]);
    for (flags, expected) in [
        ("", "A B 201710L __STRICT_ANSI__ _REENTRANT"),
        ("-DA -D B=2 -UB -std=gnu11", "1 B 201112L __STRICT_ANSI__ _REENTRANT"),
        ("-Wp,-DA=3,-DB -std=c99 -pthread", "3 1 199901L 1 1"),
        ("-include b.h -ansi", "A 7 __STDC_VERSION__ 1 _REENTRANT"),
        ("-std=c90", "A B __STDC_VERSION__ 1 _REENTRANT"),
    ] {
        assert_eq!(expanded(&project, &format!("a.c {flags}")), expected);
    }
    assert!(project.cc_output("-dM -E -x c /dev/null -DA=4").contains("#define A 4\n"));
}

#[test]
fn headers_are_sought_in_gccs_order() {
    let folders = ["quote", "plain", "cpath", "system", "c_path", "after"];
    let project = Project::new(&[("a.c", "#include \"h.h\"\n"), ("own.c", "#include <stddef.h>\n")]);
    for folder in folders {
        project.write(
            &format!("{folder}/h.h"),
            &format!("{folder}\n#if __has_include_next(<h.h>)\n#include_next <h.h>\n#endif\n"),
        );
    }
    let mut command = project.cc_command("-E -P a.c -idirafter after -isystem system -Iplain -iquote quote");
    let text = run(command.env("CPATH", "cpath").env("C_INCLUDE_PATH", "c_path")).expect_success().stdout_text();
    assert_eq!(text.split_whitespace().collect::<Vec<_>>(), folders);
    project.cc_output("-c own.c -nostdlibinc");
    expect_failure(&project.cc("-c own.c -nostdinc"), 1, "stddef.h");
}

#[test]
fn depfiles_are_gccs() {
    let source = "#include \"own.h\"\n#include <sys.h>\nint main(void) { return 0; }\n";
    let project = Project::new(&[("src/a.c", source), ("src/own.h", ""), ("sys/sys.h", ""), ("b.c", TWICE_C)]);
    let cc = |flags: &str| project.cc_output(&format!("-isystem sys src/a.c {flags}"));
    assert_eq!(cc("-M"), "a.o: src/a.c src/own.h sys/sys.h\n");
    assert_eq!(cc("-MM b.c"), "a.o: src/a.c src/own.h\nb.o: b.c\n");
    assert_eq!(cc("-MM -MT $(t) -MQ $q -MP"), "$(t) $$q: src/a.c src/own.h\nsrc/own.h:\n");
    assert_eq!(project.list(""), "b.c src sys");
    for (flags, file, expected) in [
        ("-MM -o 1.d", "1.d", "a.o: src/a.c src/own.h\n"),
        ("-c -MMD", "a.d", "a.o: src/a.c src/own.h\n"),
        ("-c -MD -o out/2.o", "out/2.d", "out/2.o: src/a.c src/own.h sys/sys.h\n"),
        ("-c -Wp,-MMD,3.d", "3.d", "a.o: src/a.c src/own.h\n"),
        ("-E -MMD -MF 4.d -o 4.i", "4.d", "a.o: src/a.c src/own.h\n"),
        ("-MMD -o 5", "5.d", "5: src/a.c src/own.h\n"),
        ("b.c -MMD -o 6", "6.d", "6: src/a.c src/own.h\n6: b.c\n"),
    ] {
        cc(flags);
        assert_eq!(project.text(file), expected, "{flags}");
    }
    expect_failure(&project.cc("-M src/a.c"), 1, "sys.h");
}

#[test]
fn harmless_flags_change_nothing() {
    let project = Project::new(&[("a.c", TWICE_C)]);
    let flags = "-Wall -Wextra -Werror=format-security -w -pedantic -fPIC -fpie -fwrapv -fno-strict-aliasing -ffast-math \
        -pipe -fstack-protector-strong -fstack-clash-protection -fcf-protection -march=native -mtune=generic -m64 \
        -flto=auto -fno-omit-frame-pointer -fdiagnostics-color=always --param ssp-buffer-size=4 -g -g0 \
        -lm -L. -shared -Wl,--version-script=absent -Wa,--noexecstack";
    let object = |flags: &str| project.cc(&format!("-c a.c -o - {flags}")).expect_success();
    assert!(object(flags) == object(""));
    assert!(object("unused.o").stderr_text().contains("warning: unused.o is not used"));
}

#[test]
fn a_bad_command_line_is_named_and_writes_nothing() {
    let project = Project::new(&[("a.c", TWICE_C), ("b.c", MAIN_C)]);
    let refused = "-m32 -fopenmp -funsigned-char -fshort-enums -fsanitize=address -fcommon -ftrapv -std=c++17 -undef";
    for flag in refused.split(' ') {
        expect_failure(&project.cc(&format!("-c a.c {flag}")), 2, &format!("`{flag}` is not supported"));
    }
    for (arguments, message) in [
        ("", "no input file"),
        ("-c -lm", "no input file"),
        ("a.c -ffrobnicate", "unrecognized command-line option `-ffrobnicate`"),
        ("a.c -o", "`-o` needs a value"),
        ("a.c b.c -Wl,-rpath", "needs a value"),
        ("-c a.c -D -O2", "cannot name a macro"),
        ("-c a.c b.c -o x.o", "-o takes one source"),
        ("-c a.c ./a.c", "would both write a.o"),
        ("a.cpp", "neither C nor Si"),
        ("-x c++ a.c", "`-x c++` is not supported"),
        ("a.h", "precompiled headers"),
        ("-c a.c -MP", "need -M"),
        ("- -", "only once"),
    ] {
        expect_failure(&project.cc(arguments), 2, message);
    }
    assert_eq!(project.list(""), "a.c b.c");
}

#[test]
fn a_failure_harms_no_file() {
    let with_header = "#include \"a.h\"\n";
    let files = [("a.c", MAIN_C), ("b.c", TWICE_C), ("c.c", with_header), ("a.h", "int x;"), ("a.out", "old")];
    let project = Project::new(&files);
    project.write("bad.c", "int f(void) { return missing; }");
    project.write("worse.c", "int g(void) { /* It is longer, and so starts first. */ return absent; }");
    let errors = project.cc("a.c bad.c worse.c b.c -MD").stderr_text();
    assert!(errors.starts_with("bad.c:1:") && errors.contains("\nworse.c:1:"), "{errors}");
    expect_failure(&project.cc("a.c c.c"), 1, "a.c: no library defines `twice`");
    expect_failure(&project.cc("a.c b.c ./b.c"), 1, "b.c and ./b.c both define `twice`");
    for arguments in ["a.c b.c -o b.c", "a.c b.c c.c -o a.h", "-c b.c -o b.c", "-M c.c -o a.h", "a.c a.out"] {
        expect_failure(&project.cc(arguments), 1, "would replace an input");
    }
    assert!(files.iter().all(|(name, text)| project.text(name) == *text));
    assert_eq!(project.list(""), "a.c a.h a.out b.c bad.c c.c worse.c");
}

#[test]
fn assembly_goes_to_the_systems_compiler() {
    if !require("cc") {
        return;
    }
    let twice = ".globl NAME\nNAME: lea (%rdi,%rdi), %eax\nret\n.section .note.GNU-stack,\"\"\n";
    let project = Project::new(&[("main.c", MAIN_C), ("twice.S", twice)]);
    for arguments in ["main.c twice.S -DNAME=twice -o whole", "-c main.c twice.S -DNAME=twice", "main.o twice.o"] {
        run(&mut project.cc_command(arguments)).expect_success();
    }
    assert_eq!(["whole", "a.out"].map(|name| project.output_of(name)), ["42\n"; 2]);
    expect_failure(&project.cc("-c twice.S"), 1, "no C compiler on the path");
}

#[test]
fn it_describes_itself() {
    let project = Project::new(&[("a.c", "__GNUC__ __GNUC_MINOR__ __GNUC_PATCHLEVEL__"), ("b.c", "int main() {}")]);
    assert_eq!(project.cc_output("--version"), concat!("sic-cc ", env!("CARGO_PKG_VERSION"), "\n"));
    assert_eq!(project.cc_output("-dumpmachine"), "x86_64-linux-gnu\n");
    assert_eq!(project.cc_output("-dumpversion"), expanded(&project, "a.c").replace(' ', ".") + "\n");
    assert!(project.cc_output("--help").contains("-isystem"));
    assert!(project.cc("-v").expect_success().stderr_text().starts_with("sic-cc version"));
    let verbose = project.cc("-v b.c -I.").expect_success().stderr_text();
    assert!(verbose.contains("search starts here:\n .\n") && verbose.contains(" \"-L/usr/lib\""), "{verbose}");
}
