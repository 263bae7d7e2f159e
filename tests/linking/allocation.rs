//! The memory of arrays whose length is known only at run time.

use crate::common::route::LEVELS;
use crate::common::{self, Outcome, Status};
use crate::project::{ASSEMBLERS, Project, require_all};

/// `work` gives 0 if every array starts as zeros and keeps what it is given. It leaves blocks in every way.
const LIBRARY: &str = "
struct Large { bytes: [byte; 1000000000] }

fn fill(xs: [long], mark: long): long {
    let found: long = 0;
    for (i in 0..len(xs)) { found |= xs[i]; xs[i] = mark; }
    return found;
}

fn nest(depth: int, n: int, mark: long): long {
    let xs: [long; n];
    let faults = fill(xs, mark);
    for (i in 0..3) {
        let ys: [long; i];
        faults |= fill(ys, -1);
        if (i == 0) { continue; }
        let zs: [long; i + 1];
        faults |= fill(zs, -1);
        if (depth == 0) { return faults; }
        break;
    }
    faults |= nest(depth - 1, n, mark + 1);
    return faults | fill(xs, 0) ^ mark;
}

pub fn work(rounds: int, mark: long): long {
    let faults: long = 0;
    for (i in 0..rounds) { faults |= nest(2000, 3, mark) | nest(12, 100000, mark) | nest(1, 200000, mark); }
    return faults;
}

pub fn sparse(n: int): long { let xs: [long; n]; xs[n - 1] = 7; return xs[0] + xs[n / 2] + xs[n - 1]; }
pub fn too_much(n: int): byte { let xs: [Large; n]; xs[n - 1].bytes[0] = 1; return xs[0].bytes[0]; }
";

/// A program that imports the library.
fn project(files: &[(&str, &str)]) -> Project {
    Project::new(&[files, &[("library.si", LIBRARY)]].concat())
}

/// Runs `program` in 64 MiB of address space.
fn confined(project: &Project, program: &str) -> Outcome {
    common::run(project.command("sh -c").arg(format!("ulimit -v 65536; exec {program}")))
}

#[test]
fn an_executable_reuses_its_memory_and_traps_when_it_has_none() {
    if !require_all(&["cc"]) {
        return;
    }
    let layers = [("", ""), ("extern fn sin(x: double): double;", "sin(0);"), ("extern fn rand(): int;", "rand();")];
    for ((declaration, call), level) in layers.into_iter().flat_map(|layer| LEVELS.map(|level| (layer, level))) {
        let main = format!(
            "import \"library.si\"; {declaration}
            fn deep(n: int): int {{ let xs: [int; n & 3 | 1]; xs[0] = n; return n == 0 ? 0 : deep(n - 1) + len(xs); }}
            fn main(): int {{ {call} out(work(12, 1)); out(deep(30000)); out(sparse(100000000)); return 0; }}"
        );
        let project = project(&[("main.si", &main)]);
        project.run(&format!("sic {level} main.si"));
        let (stdout, stderr) = ("0\n60000\n".into(), "error: out of memory\n".into());
        let expected = Outcome { stdout, stderr, status: Status::Signal(libc::SIGABRT) };
        assert_eq!(confined(&project, "./main"), expected, "{level} {declaration}");
    }
}

#[test]
fn threads_have_their_own_arrays_and_leave_nothing_behind() {
    let host = r#"
        #include <malloc.h>
        #include <pthread.h>
        #include <stdio.h>
        #include <sys/resource.h>
        #include "library.h"
        static void *run(void *id) { return (void *)work(4, (long)id << 32); }
        int main(void) {
            struct rusage usage;
            long found = sparse(140000000);
            getrusage(RUSAGE_SELF, &usage);
            printf("%ld %d\n", found, usage.ru_maxrss < 500000);
            pthread_t threads[6];
            for (long i = 0; i < 6; i++) pthread_create(&threads[i], 0, run, (void *)(i + 1));
            for (int i = 0; i < 6; i++) { void *faults; pthread_join(threads[i], &faults); printf("%ld", (long)faults); }
            printf(" %d\n", mallinfo2().uordblks < 100000);
        }"#;
    if require_all(&["gcc", "nasm"]) {
        let project = project(&[("host.c", host)]);
        for flags in LEVELS.into_iter().chain(["--region-size=1", "--assembler=nasm"]) {
            project.run(&format!("sic --emit=obj,header {flags} library.si"));
            project.run("gcc -O1 -pthread host.c library.o -o host");
            assert_eq!(project.run("./host"), "7 1\n000000 1\n", "{flags}");
        }
    }
}

#[test]
fn a_host_survives_a_lack_of_memory() {
    let host = r#"
        #include <setjmp.h>
        #include <stdio.h>
        #include "library.h"
        static jmp_buf back;
        void si_on_trap(const char *cause) { puts(cause); longjmp(back, 1); }
        int main(void) {
            if (!setjmp(back)) too_much(INT32_MAX);
            if (!setjmp(back)) sparse(-1);
            printf("%d\n", (int)work(1, 1));
        }"#;
    if require_all(&["gcc", "musl-gcc"]) {
        let project = project(&[("host.c", host)]);
        project.run("sic --emit=obj,header library.si");
        for compiler in ["gcc", "gcc -static", "musl-gcc -static"] {
            project.run(&format!("{compiler} host.c library.o -o host"));
            assert_eq!(project.run("./host"), "out of memory\nindex out of range\n0\n", "{compiler}");
        }
    }
}

#[test]
fn an_object_needs_no_libc() {
    if require_all(&["ld", "nasm"]) {
        let project = project(&[("bare.si", "import \"library.si\"; pub fn begin() { out(work(8, 1)); exit(0); }")]);
        for assembler in ASSEMBLERS {
            project.run(&format!("sic -c {assembler} bare.si"));
            project.run("ld -e begin bare.o -o bare");
            assert_eq!(confined(&project, "./bare").expect_success().stdout_text(), "0\n");
        }
    }
}

#[test]
fn an_object_without_such_arrays_refers_to_no_heap() {
    let project = Project::new(&[("plain.si", "pub fn f(n: int): int { let xs: [int; 9]; return xs[n]; }")]);
    let text = project.run("sic -S plain.si -o -");
    assert!(!text.contains("malloc") && !text.contains("memory"), "{text}");
}
