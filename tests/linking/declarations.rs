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
pub fn lints(None: int, Self: int, super: int, crate: int, si_crate_: int, LIMIT: int, i32: int, _: [int], foo: int) {}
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
        //! A host.
        #![deny(missing_docs, unused, nonstandard_style, rust_2018_idioms)]
        include!("awkward.rs");
        /// Its items are public.
        pub mod shown { include!("awkward.rs"); }
        mod hidden { include!("awkward.rs"); }
        const LIMIT: u64 = 0;
        fn main() {
            let mut ys = [LIMIT];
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
    std::fs::write(project.path("awkward.rs"), rust_declarations("awkward.si", AWKWARD)).unwrap();
    project.run("rustc --edition=2024 -Dwarnings host.rs -L. -lstatic=awkward");
    assert_eq!(project.run("./host"), "206.5 9 7 300\n");
}

#[test]
fn a_panic_unwinds_through_si() {
    let library = "
        extern fn callback(n: int): int;
        fn inner(xs: [const int], i: int): int {
            let copy: [int; 2000]; copy[i & 1] = callback(i); return xs[i] / copy[1];
        }
        pub fn pick(xs: [const int], i: int): int { return inner(xs, i) + 1; }";
    let host = r#"
        use std::{ffi, panic};
        include!("library.rs");
        #[unsafe(no_mangle)]
        extern "C-unwind" fn si_on_trap(cause: *const ffi::c_char) {
            panic::panic_any(unsafe { ffi::CStr::from_ptr(cause) }.to_str().unwrap());
        }
        #[unsafe(no_mangle)]
        extern "C-unwind" fn callback(n: i32) -> i32 { if n < 0 { panic!("negative") } else { n } }
        struct Guard;
        impl Drop for Guard { fn drop(&mut self) { print!("dropped, "); } }
        fn main() {
            panic::set_hook(Box::new(|_| {}));
            for i in [0, 2, -1, 1] {
                let result = panic::catch_unwind(|| { let _guard = Guard; unsafe { pick([4, 6].as_ptr(), 2, i) } });
                println!("{:?}", result.map_err(|cause| *cause.downcast::<&str>().unwrap()));
            }
        }"#;
    if !require_all(&["rustc", "cc"]) {
        return;
    }
    let project = Project::new(&[("library.si", library), ("host.rs", host)]);
    std::fs::write(project.path("library.rs"), rust_declarations("awkward.si", library)).unwrap();
    let results = [r#"Err("division by zero")"#, r#"Err("index out of range")"#, r#"Err("negative")"#, "Ok(7)"];
    for level in ["-O1", "-O2"] {
        project.run(&format!("sic --emit=staticlib {level} library.si -o libmodel.a"));
        project.run("rustc --edition=2024 -O host.rs -L. -lstatic=model");
        assert_eq!(project.run("./host"), results.map(|result| format!("dropped, {result}\n")).concat());
    }
}

pub fn rust_declarations(name: &str, text: &'static str) -> Vec<u8> {
    let mut compiler = sic::Compiler::new(sic::Options::default()).unwrap();
    compiler.compile(sic::Source::new(name, text), sic::Emit::RustDeclarations).unwrap()
}
