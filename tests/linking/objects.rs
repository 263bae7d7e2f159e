//! Objects, archives and shared libraries, through each linker.

use crate::common::route::LEVELS;
use crate::project::{ASSEMBLERS, Project, require_all};

/// Uses every kind of reference: calls in and out, constants, masks, strings, all three kinds of global, a jump
/// table and the runtime.
const LIBRARY: &str = r#"
extern fn cos(x: double): double;
const PRIMES: [int; 4] = [2, 3, 5, 7];
let calls: long = 40;
let scratch: [double; 100000];

fn helper(n: int): int {
    switch (n) {
        case 0 { return 11; } case 1 { return 22; } case 2 { return 35; } case 3 { return 41; }
        case 4 { return 59; } case 5 { return 60; } else { return -1; }
    }
}

pub fn NAME(n: int, x: double): double {
    calls += 1;
    scratch[n] += abs(-x) * 1.5 + cos(x - x);
    print("NAME\n");
    return scratch[n] + (PRIMES[n] + helper(n)) as double + calls as double;
}
"#;

const HOST: &str = r#"
#include <stdio.h>
double first(int, double), second(int, double);
int main(void) {
    printf("%g\n", first(2, 2.0));
    printf("%g\n", first(2, 2.0));
    printf("%g\n", second(2, 2.0));
}
"#;

/// Each object has globals of its own, and C's output keeps its place among Si's.
const EXPECTED: &str = "first\n85\nfirst\n90\nsecond\n85\n";

fn project(more: &[(&str, &str)]) -> Project {
    let (first, second) = (LIBRARY.replace("NAME", "first"), LIBRARY.replace("NAME", "second"));
    Project::new(&[&[("first.si", &*first), ("second.si", &second), ("host.c", HOST)], more].concat())
}

fn links_in_every_way(driver: &str, flags: &str) {
    let project = project(&[]);
    project.run(&format!("sic -c {flags} first.si second.si"));
    let link = |rest: &str| project.run(&format!("{driver} -Wl,--fatal-warnings {rest} -lm"));
    link("-shared -Wl,-z,text -Wl,-z,defs first.o second.o -o libboth.so");
    for way in ["-fPIE -pie first.o second.o", "-no-pie first.o second.o", "-static first.o second.o", "-L. -lboth"] {
        link(&format!("host.c {way} -Wl,--gc-sections -o host"));
        assert_eq!(project.run("./host"), EXPECTED, "{driver} {flags} {way}");
    }
}

#[test]
fn gcc_links_two_objects_from_each_level() {
    if require_all(&["gcc"]) {
        LEVELS.into_iter().for_each(|level| links_in_every_way("gcc", level));
    }
}

#[test]
fn clang_and_lld_link_two_objects() {
    if require_all(&["clang", "ld.lld"]) {
        links_in_every_way("clang", "-g");
        links_in_every_way("clang -fuse-ld=lld", "-g");
    }
}

#[test]
fn assembled_text_links_as_the_object_does() {
    if require_all(&["gcc", "nasm", "clang", "ld.lld"]) {
        links_in_every_way("gcc", "--assembler=nasm");
        links_in_every_way("clang -fuse-ld=lld", "--assembler=nasm -O2 -g");
    }
}

#[test]
fn mold_and_gold_link_the_objects_of_both_assemblers() {
    if require_all(&["gcc", "nasm", "mold", "ld.gold"]) {
        for assembler in ASSEMBLERS {
            links_in_every_way("gcc -fuse-ld=mold", &format!("{assembler} -g"));
            links_in_every_way("gcc -fuse-ld=gold", &format!("{assembler} -g"));
        }
    }
}

#[test]
fn every_linker_takes_archives_and_needs_no_libc() {
    if !require_all(&["gcc", "nasm", "ar", "mold", "ld.gold", "ld.lld"]) {
        return;
    }
    let project = project(&[("bare.si", "pub fn begin() { print(\"bare\"); exit(0); }")]);
    for assembler in ASSEMBLERS {
        project.run(&format!("sic --emit=staticlib {assembler} first.si second.si bare.si"));
        for linker in ["bfd", "gold", "lld", "mold"] {
            let link = |rest: &str| project.run(&format!("gcc -fuse-ld={linker} -Wl,--fatal-warnings {rest}"));
            link("host.c first.a second.a -lm -o host");
            link("-nostdlib -static -Wl,-e,begin,-u,begin bare.a -o bare");
            link("-nostdlib -shared -Wl,-z,defs,-u,begin bare.a -o libbare.so");
            assert_eq!((&*project.run("./host"), &*project.run("./bare")), (EXPECTED, "bare"), "{assembler} {linker}");
        }
    }
}

#[test]
fn output_keeps_its_order_under_musl() {
    if !require_all(&["musl-gcc", "nasm"]) {
        return;
    }
    // musl sends its first line at once, before it knows that the output is no terminal.
    let program = "extern fn putchar(c: int): int;
        fn fflush_unlocked(n: int) { putchar('a'); putchar(10); out(n); }
        fn main(): int { for (i in 0..3) { fflush_unlocked(i); } return 0; }";
    let project = project(&[("program.si", program)]);
    for assembler in ASSEMBLERS {
        project.run(&format!("sic -c {assembler} first.si second.si"));
        for way in ["", "-static"] {
            project.run(&format!("musl-gcc {way} host.c first.o second.o -o host"));
            assert_eq!(project.run("./host"), EXPECTED, "{assembler} {way}");
            let mut compile = project.command(&format!("sic {assembler} program.si"));
            crate::common::run(compile.env("CC", format!("musl-gcc {way}"))).expect_success();
            assert_eq!(project.run("./program"), "a\n0\na\n1\na\n2\n", "{assembler} {way}");
        }
    }
}

#[test]
fn both_assemblers_give_the_same_symbols_and_no_executable_stack() {
    if !require_all(&["nasm", "nm", "readelf"]) {
        return;
    }
    let project = project(&[]);
    for level in LEVELS {
        let [builtin, nasm] = ASSEMBLERS.map(|assembler| {
            project.run(&format!("sic -c {level} {assembler} first.si"));
            assert!(project.run("readelf -SW first.o").contains(".note.GNU-stack"));
            let table = project.run("readelf -sW first.o");
            let functions = table.lines().filter(|line| line.contains(" FUNC "));
            let fields = |line: &str| [7, 1, 2, 4].map(|at| line.split_whitespace().nth(at).unwrap().to_owned());
            let mut functions: Vec<_> = functions.map(fields).collect();
            functions.sort();
            (functions, project.run("nm -u first.o"))
        });
        assert_eq!(builtin, nasm, "{level}");
        let globals: Vec<_> = builtin.0.iter().filter(|[.., binding]| binding == "GLOBAL").collect();
        assert!(matches!(globals[..], [[name, _, size, _]] if name == "first" && size != "0"), "{globals:?}");
    }
}

#[test]
fn archives_have_an_index_and_no_dates() {
    if !require_all(&["gcc", "ar", "nm"]) {
        return;
    }
    let project = project(&[]);
    project.run("sic --emit=staticlib first.si -o libfirst.a");
    project.run("sic --emit=staticlib second.si -o libsecond.a");
    project.run("gcc -Wl,--fatal-warnings host.c -L. -lfirst -lsecond -lm -o host");
    assert_eq!(project.run("./host"), EXPECTED);
    assert!(project.run("nm -s libfirst.a").contains("Archive index:\nfirst in si.o\n\n"));
    let listing = crate::common::run(project.command("ar tv libfirst.a").env("TZ", "UTC")).stdout_text();
    assert!(listing.contains(" 0/0 ") && listing.contains("1970"), "{listing}");
}

#[test]
fn a_program_with_no_functions_links() {
    if !require_all(&["gcc", "nasm"]) {
        return;
    }
    let project = Project::new(&[("empty.si", ""), ("host.c", "int main(void) { return 0; }")]);
    project.run("sic --emit=staticlib -g empty.si -o libempty.a");
    for assembler in ASSEMBLERS {
        project.run(&format!("sic -c -g {assembler} empty.si"));
        project.run("gcc -Wl,--fatal-warnings host.c empty.o libempty.a -o host");
        project.run("./host");
    }
}

#[test]
fn rustc_links_an_archive_and_an_object() {
    if !require_all(&["rustc", "cc"]) {
        return;
    }
    let host = r#"
        unsafe extern "C" { safe fn first(n: i32, x: f64) -> f64; safe fn second(n: i32, x: f64) -> f64; }
        fn main() { for function in [first, first, second] { println!("{}", function(2, 2.0)); } }"#;
    let project = project(&[("host.rs", host)]);
    project.run("sic --emit=staticlib first.si -o libfirst.a");
    project.run("sic -c second.si");
    let link = "-L. -lstatic=first -Clink-arg=second.o -Clink-arg=-lm -Clink-arg=-Wl,--fatal-warnings";
    project.run(&format!("rustc --edition=2024 -Dwarnings host.rs {link}"));
    assert_eq!(project.run("./host"), EXPECTED);
}
