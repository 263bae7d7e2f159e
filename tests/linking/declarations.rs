//! The C header and the Rust declarations.

use crate::project::{Project, require_all};

/// Names that C, C++ or Rust reserve, and names that clash once those are mended.
const AWKWARD: &str = "
pub fn total(xs: [const double], xs_len: int, ys: [ulong], m: [const float; 2], on: bool, b: byte): double {
    ys[0] = xs_len as ulong;
    return xs[len(xs) - 1] + m[1] as double + (on ? b as double : 0);
}
pub fn class(this: int, int32_t: int, unix: int, self: int, _: int, type: int): int { return this + self + type; }
pub fn si_class_(): int { return 20; }
pub fn self(): uint { return 300; }
pub fn match(register: long) {}
fn hidden() {}";

#[test]
fn the_header_compiles_as_c_and_as_cpp() {
    let host = r#"
        #include <stdio.h>
        #include "awkward.h"
        #include "awkward.h"
        int main(void) {
            const double xs[] = {1, 2.5};
            const float m[] = {0, 4};
            uint64_t ys[1];
            printf("%g ", total(xs, 2, 9, ys, 1, m, true, 200));
            match(0);
            printf("%d %d %d %u\n", (int)ys[0], si_class__(1, 0, 0, 2, 0, 4), si_class_(), self());
            return 0;
        }
"#;
    if !require_all(&["gcc", "g++", "clang"]) {
        return;
    }
    let project = Project::new(&[("awkward.si", AWKWARD), ("host.c", host)]);
    project.run("sic --emit=obj,header awkward.si");
    assert!(!String::from_utf8(project.read("awkward.h")).unwrap().contains("hidden"));
    for compiler in ["gcc -std=c99", "gcc -std=gnu2x", "clang", "g++ -std=gnu++20 -xc++", "clang -std=c++11 -xc++"] {
        project.run(&format!("{compiler} -Wall -Wextra -Wpedantic -Werror host.c -xnone awkward.o -o host"));
        assert_eq!(project.run("./host"), "206.5 9 7 20 300\n", "{compiler}");
    }
}

#[test]
fn the_rust_declarations_compile_without_warnings() {
    let host = r#"
        include!("awkward.rs");
        fn main() {
            let mut ys = [0];
            unsafe {
                let sum = total([1.0, 2.5].as_ptr(), 2, 9, ys.as_mut_ptr(), 1, [0.0, 4.0].as_ptr(), true, 200);
                r#match(0);
                println!("{sum} {} {} {}", ys[0], class(1, 0, 0, 2, 0, 4), si_self_());
            }
        }"#;
    if !require_all(&["rustc", "cc"]) {
        return;
    }
    let project = Project::new(&[("awkward.si", AWKWARD), ("host.rs", host)]);
    project.run("sic --emit=staticlib awkward.si -o libawkward.a");
    std::fs::write(project.path("awkward.rs"), rust_declarations(AWKWARD)).unwrap();
    project.run("rustc --edition=2024 -Dwarnings host.rs -L. -lstatic=awkward");
    assert_eq!(project.run("./host"), "206.5 9 7 300\n");
}

fn rust_declarations(text: &'static str) -> Vec<u8> {
    let mut compiler = sic::Compiler::new(sic::Options::default()).unwrap();
    compiler.compile(sic::Source::new("awkward.si", text), sic::Emit::RustDeclarations).unwrap()
}
