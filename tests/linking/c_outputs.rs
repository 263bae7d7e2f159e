//! What C programs need of NASM text, IR text, declarations and line tables.

use crate::common::route::LEVELS;
use crate::debugging::{expect_in_order, gdb};
use crate::declarations::rust_declarations;
use crate::project::{ASSEMBLERS, Project, require_all};

const SYMBOLS: &str = r#"
int printf(const char *, ...), atoi(const char *);
int rax[2] = {1, 2}, section = 3, zeros[2], déjà = 4, a$b = 5;
const int fixed = 6;
_Alignas(4096) char page[1] = {7};
__attribute__((visibility("hidden"))) int hidden = 8;
__attribute__((weak)) int weak_data = 9;
__attribute__((weak)) int replaced(void) { return -1; }
__attribute__((weak, visibility("hidden"))) int kept(void) { return 10; }
extern int absent(void) __attribute__((weak));
int *ends[] = {rax + 2, zeros + 2, &weak_data, &hidden};
static int $odd(void) { static int n = 11; return n++; }
static int string(void) __asm__("string.0");
static int string(void) { static int n = 12, *at = &n; return (*at)++; }
static int (*const table[])(void) = {replaced, kept, $odd, string};
static struct __attribute__((packed)) { char gap; int (*parse)(const char *); const char *text; } odd = {0, atoi, "x13" + 1};
static int *literal = (int[]){14};
__attribute__((constructor)) static void start(void) { printf("start "); }
__attribute__((destructor)) static void finish(void) { printf("finish\n"); }
void show(int n) {
    char *volatile at = page;
    int sizes[n];
    for (int i = 0; i < n; i++) printf("%d ", sizes[i] = table[i]());
    __sync_synchronize();
    printf("%d %d %d %d %d ", ends[0][-1], ends[1][-1], *ends[2], *ends[3], section + déjà + a$b + fixed);
    printf("%d %d %d %d ", replaced(), table[1] == kept && !absent, odd.parse(odd.text) + *literal, (int)((long)at % 4096));
}"#;

const SYMBOLS_HOST: &str = "extern int rax[], zeros[], section; int weak_data = 90;
int replaced(void) { return 100; }
void show(int);
int main(void) { rax[1] = 20, zeros[1] = 30, section = 40; show(4); }";

#[test]
fn assembled_text_has_the_symbols_of_the_object() {
    if !require_all(&["gcc", "nasm", "nm"]) {
        return;
    }
    let project = Project::new(&[("symbols.c", SYMBOLS), ("host.c", SYMBOLS_HOST)]);
    for level in LEVELS {
        let listings = ASSEMBLERS.map(|assembler| {
            project.run(&format!("sic -c -g {level} {assembler} symbols.c"));
            project.run("gcc -Wl,--fatal-warnings -shared -Wl,-z,text symbols.o -o libsymbols.so");
            // Without `-pie`, the host moves the library's data into itself.
            for way in ["symbols.o", "-fno-pie -no-pie -L. -lsymbols"] {
                project.run(&format!("gcc -Wl,--fatal-warnings host.c {way} -o host"));
                let expected = "start 100 10 11 12 20 30 90 8 55 100 1 27 0 finish\n";
                assert_eq!(project.run("./host"), expected, "{level} {assembler} {way}");
            }
            project.run("nm -g -j symbols.o") + &project.run("nm -D -j libsymbols.so")
        });
        assert_eq!(listings[0], listings[1]);
    }
}

#[test]
fn what_nasm_cannot_write_is_an_error() {
    for (text, message) in [
        ("int $x;", "NASM cannot link the name `$x`"),
        (r#"int f(void) __asm__("string.0"); int g(void) { return f(); }"#, "NASM cannot link the name `string.0`"),
        ("int xs[2], *before = xs - 1;", "NASM cannot write an address outside `xs`"),
    ] {
        let project = Project::new(&[("a.c", text)]);
        let error = project.attempt("sic --emit=asm a.c").stderr_text();
        assert!(error.contains(message) && error.contains("a.c:1:"), "{error}");
        project.run("sic -c a.c");
    }
}

#[test]
fn ir_text_lists_what_bodies_declare() {
    let text = r#"int printf(const char *, ...), unused(void);
        int f(int (*g)(int), ...) { static int xs[2], *at = xs + 1; return printf("%d", g(*at)); }"#;
    let ir = Project::new(&[("a.c", text)]).run("sic --emit=ir a.c -o -");
    let parts = ["let at:", "at 0: xs +4", "let xs:", "extern fn printf(ptr, int)", "f(g: ptr, ...)", "by.address("];
    expect_in_order(&ir, &parts);
    assert!(!ir.contains("unused"), "{ir}");
}

const DECLARED: &str = r#"#include <stdarg.h>
struct pair { int a, b; };
int data;
double dot(const double *xs, float ys[][2], long long n) { return xs[n] * ys[n][1]; }
const char *skip(const char *text, _Bool is_wanted, struct pair *self, const double **type) { return text + is_wanted; }
int sum(int n$, ...) { va_list rest; va_start(rest, n$); return n$ + va_arg(rest, int); }
int a$b(void) { return 5; }
int labelled(void) __asm__("new");
int labelled(void) { return 6; }
int by_value(struct pair pair) { return pair.a; }
struct pair returned(void) { return (struct pair){0}; }"#;

#[test]
fn the_header_declares_what_it_can() {
    let host = r#"#include <stdio.h>
        #include "declared.h"
        int main(void) {
            double xs[] = {1.5};
            float ys[] = {0, 2};
            printf("%g %s ", dot(xs, ys, 0), (char *)skip("word", true, 0, 0));
            printf("%d %d %d\n", sum(1, 3), si_a_b_(), si_new_());
        }"#;
    if !require_all(&["gcc", "g++"]) {
        return;
    }
    let project = Project::new(&[("declared.c", DECLARED), ("host.c", host)]);
    project.run("sic --emit=obj,header declared.c");
    let header = String::from_utf8(project.read("declared.h")).unwrap();
    expect_in_order(&header, &["`by_value` is left out: it passes a struct", "`returned` is left out"]);
    for compiler in ["gcc -std=c99", "g++ -xc++"] {
        project.run(&format!("{compiler} -Wall -Wextra -Wpedantic -Werror host.c -xnone declared.o -o host"));
        assert_eq!(project.run("./host"), "3 ord 4 5 6\n", "{compiler}");
    }
}

#[test]
fn the_rust_declarations_declare_what_they_can() {
    let host = r#"include!("declared.rs");
        fn main() {
            unsafe {
                let rest = std::ffi::CStr::from_ptr(skip(c"word".as_ptr(), 1, std::ptr::null_mut(), std::ptr::null_mut()).cast());
                println!("{} {rest:?} {} {} {}", dot(&1.5, [0.0, 2.0].as_mut_ptr(), 0), sum(1, 3), si_a_b_(), new());
            }
        }"#;
    if !require_all(&["rustc"]) {
        return;
    }
    let project = Project::new(&[("declared.c", DECLARED), ("host.rs", host)]);
    project.run("sic -c declared.c");
    std::fs::write(project.path("declared.rs"), rust_declarations("declared.c", DECLARED)).unwrap();
    project.run("rustc --edition=2024 -Dwarnings -Clink-arg=declared.o host.rs");
    assert_eq!(project.run("./host"), "3 \"ord\" 4 5 6\n");
}

#[test]
fn gdb_follows_headers_and_line_directives() {
    let main = "#include \"lib/inner.h\"
#line 50 \"rules.y\"
int outer(int n) {
    volatile char bytes[n];
    return bytes[0] = inner(n);
}
#line 8 \"main.c\"
int main(void) {
    return outer(3) - 6;
}";
    let inner = "static int inner(int n) {\n    n *= 2;\n    return n;\n}";
    if !require_all(&["gdb", "gcc", "nasm"]) {
        return;
    }
    let project = Project::new(&[("main.c", main), ("lib/inner.h", inner)]);
    for assembler in ASSEMBLERS {
        project.run(&format!("sic -g -O0 {assembler} main.c"));
        let transcript = gdb(&project, "./main", &["break inner.h:3", "run", "backtrace", "continue"]);
        let frames = ["#0  inner () at lib/inner.h:3", "in outer () at rules.y:52", "in main () at main.c:9"];
        expect_in_order(&transcript, &[&frames[..], &["exited normally"]].concat());
    }
}
