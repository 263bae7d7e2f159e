//! What Si code does to, and leaves to, a program that it is linked into.

use crate::common::Status;
use crate::common::route::LEVELS;
use crate::project::{ASSEMBLERS, Project, require_all};

const TRAPPING: &str = "
pub fn divide(a: int, b: int): int { return a / b; }
pub fn element(xs: [const int], i: long): int { return xs[i]; }
pub fn leave(status: int) { out(status); exit(status); }";

/// Builds `host.c` with the object of `library.si`.
fn build(library: &str, flags: &str, host: &str) -> Project {
    let project = Project::new(&[("library.si", library), ("host.c", host)]);
    project.run(&format!("sic --emit=obj,header {flags} library.si"));
    project.run("gcc -O1 -pthread -Wl,--fatal-warnings host.c library.o -o host");
    project
}

#[test]
fn a_host_catches_traps_and_goes_on() {
    let host = r#"
        #include <setjmp.h>
        #include <stdio.h>
        #include "library.h"
        static jmp_buf back;
        static const char *kept;
        void si_on_trap(const char *cause) { kept = cause; longjmp(back, 1); }
        #define TRY(call) if (setjmp(back)) puts(kept); else printf("%d\n", call)
        int main(void) {
            static const int32_t xs[] = {4, 5};
            TRY(divide(1, 0)); TRY(divide(INT32_MIN, -1)); TRY(element(xs, 2, 2)); TRY(element(xs, 2, 1));
        }"#;
    if !require_all(&["gcc"]) {
        return;
    }
    for level in LEVELS {
        let project = build(TRAPPING, level, host);
        let expected = "division by zero\ndivision overflow\nindex out of range\n5\n";
        assert_eq!(project.run("./host"), expected);
        project.run(&format!("sic --emit=shared {level} library.si -o libtraps.so"));
        project.run("gcc host.c -L. -ltraps -o host");
        assert_eq!(project.run("./host"), expected);
    }
}

#[test]
fn a_trap_kills_a_host_whose_hook_returns_whatever_its_handlers() {
    let host = r#"
        #include <signal.h>
        #include <stdio.h>
        #include "library.h"
        void si_on_trap(const char *cause) { printf("hook: %s\n", cause); }
        int main(void) {
            sigset_t all;
            sigfillset(&all);
            sigprocmask(SIG_BLOCK, &all, 0);
            signal(SIGFPE, SIG_IGN);
            return divide(1, 0);
        }"#;
    if require_all(&["gcc"]) {
        let outcome = build(TRAPPING, "", host).attempt("./host");
        assert_eq!(outcome.status, Status::Signal(libc::SIGFPE));
        assert_eq!(outcome.stdout_text(), "hook: division by zero\n");
        assert_eq!(outcome.stderr_text(), "error: division by zero\n");
    }
}

#[test]
fn no_handler_is_installed_and_exit_runs_the_hosts_cleanup() {
    let host = r#"
        #include <signal.h>
        #include <stdio.h>
        #include <stdlib.h>
        #include "library.h"
        static void cleanup(void) { puts("cleanup"); }
        int main(void) {
            atexit(cleanup);
            printf("%d\n", signal(SIGSEGV, SIG_DFL) == SIG_DFL);
            leave(7);
        }"#;
    if require_all(&["gcc"]) {
        let outcome = build(TRAPPING, "", host).attempt("./host");
        assert_eq!((outcome.status, outcome.stdout_text().as_str()), (Status::Exit(7), "1\n7\ncleanup\n"));
    }
}

#[test]
fn threads_print_whole_lines() {
    let host = r#"
        #include <pthread.h>
        #include "library.h"
        static void *work(void *id) { for (int i = 0; i < 500; i++) show((long)id); return 0; }
        int main(void) {
            pthread_t threads[4];
            for (long i = 0; i < 4; i++) pthread_create(&threads[i], 0, work, (void *)i);
            for (int i = 0; i < 4; i++) pthread_join(threads[i], 0);
        }"#;
    if require_all(&["gcc"]) {
        let printed = build("pub fn show(id: long) { out(id as double + 0.125); }", "", host).run("./host");
        let counts = ["0.125", "1.125", "2.125", "3.125"].map(|line| printed.lines().filter(|&l| l == line).count());
        assert_eq!(counts, [500; 4]);
    }
}

#[test]
fn built_ins_never_call_the_programs_functions() {
    let host = "int work(int); int main(void) { return work(0); }";
    if !require_all(&["gcc", "nasm"]) {
        return;
    }
    for (assembler, visibility) in ASSEMBLERS.into_iter().flat_map(|assembler| [(assembler, "pub"), (assembler, "")]) {
        let library = format!(
            "{visibility} fn fflush(n: int) {{ out(n); }} {visibility} fn si_on_trap(n: int) {{ out(n); }}
            pub fn work(zero: int): int {{ fflush(1); si_on_trap(2); return 1 / zero; }}"
        );
        let project = Project::new(&[("library.si", &library), ("host.c", host)]);
        project.run(&format!("sic -c {assembler} library.si"));
        project.run("gcc host.c library.o -o host");
        let outcome = project.attempt("./host");
        assert_eq!((outcome.status, outcome.stdout_text().as_str()), (Status::Signal(libc::SIGFPE), "1\n2\n"));
    }
}

#[test]
fn an_executable_keeps_the_order_of_its_own_and_cs_output() {
    let program = "extern fn putchar(c: int): int; extern fn fflush(stream: ulong): int;
        fn main(): int { out(1); putchar('a'); out(2); fflush(0); putchar('b'); return 0; }";
    if require_all(&["cc", "nasm"]) {
        let project = Project::new(&[("order.si", program)]);
        for assembler in ASSEMBLERS {
            project.run(&format!("sic {assembler} order.si"));
            assert_eq!(project.run("./order"), "1\na2\nb");
        }
    }
}

#[test]
fn under_libc_an_overflow_is_reported_and_a_fault_in_c_is_not_mistaken_for_one() {
    let overflow = |call: &str| {
        format!(
            "extern fn {call}(x: double): double;
            fn down(x: double): double {{ let pad: [double; 9]; pad[3] = down(x + 1); return pad[3] * x + 1; }}
            fn main(): int {{ out({call}(0)); return down(0) as int; }}"
        )
    };
    let c = "double own(double x) { return x; } double crash(double x) { return *(volatile double *)(long)x; }";
    if !require_all(&["cc"]) {
        return;
    }
    let files = [("libm.si", &*overflow("sin")), ("own.si", &overflow("own")), ("crash.si", &overflow("crash"))];
    let project = Project::new(&[&files[..], &[("c.c", c)]].concat());
    project.run("cc -c c.c");
    let report = ("0.0\n", "error: stack overflow\n");
    for (name, inputs, (stdout, stderr)) in [("libm", "", report), ("own", "c.o", report), ("crash", "c.o", ("", ""))] {
        project.run(&format!("sic {name}.si {inputs}"));
        let outcome = project.attempt(&format!("./{name}"));
        assert_eq!(outcome.status, Status::Signal(libc::SIGSEGV), "{name}");
        assert_eq!((&*outcome.stdout_text(), &*outcome.stderr_text()), (stdout, stderr), "{name}");
    }
}

#[test]
fn an_exception_unwinds_through_si_and_restores_the_callers_registers() {
    let library = "
        extern fn thrower(n: long): long;
        fn busy(n: long): long {
            let a = thrower(n); let b = thrower(a); let c = thrower(b); let d = thrower(c); let e = thrower(d);
            for (i in 0..3) { a += thrower(e + i as long); b ^= a; c += b; d -= c; e += d & 1; }
            return a + b + c + d + e + n;
        }
        pub fn large(n: long): long { let big: [long; 20000]; big[n] = 1; return busy(n) + big[n + 1]; }";
    // The five sums stay in callee-saved registers across the call.
    let host = r#"
        #include <cstdio>
        #include "library.h"
        static int calls;
        extern "C" int64_t thrower(int64_t n) { if (++calls % 7 == 0) throw 1; return n + 1; }
        int main(int count, char **) {
            long a = count, b = 2 * count, c = 3 * count, d = 4 * count, e = 5 * count;
            for (int i = 0; i < 10 * count; i++) {
                try { large(i); } catch (int one) { a += one; b += a; c += b; d += c; e += d; }
            }
            std::printf("%ld %ld %ld %ld %ld\n", a, b, c, d, e);
        }"#;
    if !require_all(&["g++", "nasm"]) {
        return;
    }
    let project = Project::new(&[("library.si", library), ("host.cpp", host)]);
    project.run("sic --emit=header library.si");
    project.run("g++ -O2 -c host.cpp");
    for (level, assembler) in LEVELS.into_iter().flat_map(|level| ASSEMBLERS.map(|assembler| (level, assembler))) {
        project.run(&format!("sic -c {level} {assembler} library.si"));
        project.run("g++ -Wl,--fatal-warnings host.o library.o -o host");
        assert_eq!(project.run("./host"), "11 67 298 1079 3367\n", "{level} {assembler}");
    }
}
