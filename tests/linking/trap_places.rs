//! Under `-g`, a trap says where it was.

use crate::common::route::LEVELS;
use crate::common::{self, Outcome, Status, TIME_LIMIT, each};
use crate::project::{ASSEMBLERS, Project, require_all};

/// The digit on its input picks the check that fails.
const MAIN: &str = r#"import "lib/inner.si";
fn main(): int {
    let input: [byte; 1];
    out(read(input));
    let n = (input[0] - '0') as int;
    let xs: [int; 4];
    xs[n == 0 ? 4 : 0] = 1;
    xs[n == 1 ? -1 : 1] = 2;
    xs[2] = 100 / (n - 2);
    xs[3] = quotient(n == 4 ? -2147483648 : 7, n == 3 ? 0 : -1);
    return element(xs, n) +
        len(xs[..10 - n]);
}
"#;

const INNER: &str = "fn quotient(a: int, b: int): int {
    // A comment, so that lines differ from statements.
    return a % b;
}
fn element(xs: [const int], n: int): int { return xs[n - 5]; }
";

const INDEX: (&str, i32) = ("index out of range", libc::SIGABRT);
const BY_ZERO: (&str, i32) = ("division by zero", libc::SIGFPE);
const OVERFLOW: (&str, i32) = ("division overflow", libc::SIGFPE);

fn trapped(stdout: &str, (cause, signal): (&str, i32), place: &str) -> Outcome {
    let stderr = format!("error: {cause}\n  at {place}\n");
    Outcome { stdout: stdout.into(), stderr: stderr.into(), status: Status::Signal(signal) }
}

#[test]
fn each_check_names_its_own_file_and_line() {
    if !require_all(&["nasm"]) {
        return;
    }
    let project = Project::new(&[("main.si", MAIN), ("lib/inner.si", INNER)]);
    let cases = [
        ("0", INDEX, "main.si:7"),
        ("1", INDEX, "main.si:8"),
        ("2", BY_ZERO, "main.si:9"),
        ("3", BY_ZERO, "lib/inner.si:3"),
        ("4", OVERFLOW, "lib/inner.si:3"),
        ("5", INDEX, "main.si:12"),
        ("9", INDEX, "lib/inner.si:5"),
    ];
    for level in LEVELS {
        for way in ["", "--region-size=1", "--assembler=nasm", "--inline-threshold=0"] {
            project.run(&format!("sic -g {level} {way} main.si"));
            for (input, trap, place) in cases {
                let outcome = common::run_with(&mut project.command("./main"), input.as_bytes(), TIME_LIMIT);
                assert_eq!(outcome, trapped("1\n", trap, place), "{level} {way}");
            }
        }
    }
    project.run("sic main.si");
    assert_eq!(common::run_executable(project.path("main"), b"2").stderr_text(), "error: division by zero\n");
    assert!(!String::from_utf8_lossy(&project.read("main")).contains("main.si"));
}

#[test]
fn a_check_that_leaves_its_loop_keeps_its_line() {
    let program = "pub fn total(xs: [const int], at: int, rounds: int): int {
        let sum = 0;
        for (i in 0..rounds) {
            sum = sum * 3 + xs[at];
        }
        return sum;
    }
    fn main(): int { let xs: [int; 2]; return total(xs, 2, 5); }";
    let project = Project::new(&[("main.si", program)]);
    project.run("sic -g -O2 --inline-threshold=0 main.si");
    assert_eq!(project.attempt("./main"), trapped("", INDEX, "main.si:4"));
}

#[test]
fn an_invariant_check_waits_for_one_that_fails_first() {
    let program = "pub fn total(xs: [const int], at: int, rounds: int): int {
        let sum = 0;
        for (i in 0..rounds) {
            sum += xs[i + 9];
            sum += xs[at];
        }
        return sum;
    }
    fn main(): int { let xs: [int; 2]; return total(xs, 2, 5); }";
    let project = Project::new(&[("main.si", program)]);
    project.run("sic -g -O2 --inline-threshold=0 main.si");
    assert_eq!(project.attempt("./main"), trapped("", INDEX, "main.si:4"));
}

#[test]
fn a_path_is_mapped_and_stays_text_in_assembly() {
    if !require_all(&["nasm"]) {
        return;
    }
    let name = "a\"b'`\\%define;é\nret.si";
    let project = Project::new(&[(&format!("old/{name}"), "fn main(): int { let n = 0; return 1 / n; }")]);
    for assembler in ASSEMBLERS {
        let mut compile = project.command(&format!("sic -g {assembler} -ffile-prefix-map=old=/new -o main"));
        common::run(compile.arg(format!("old/{name}"))).expect_success();
        assert_eq!(project.attempt("./main"), trapped("", BY_ZERO, &format!("/new/{name}:1")));
    }
}

#[test]
fn the_hosts_hook_gets_the_cause_alone() {
    let host = r#"
        #include <stdio.h>
        void si_on_trap(const char *cause) { printf("[%s]", cause); }
        int divide(int, int);
        int main(void) { return divide(1, 0); }"#;
    if require_all(&["gcc"]) {
        let library = "\npub fn divide(a: int, b: int): int { return a / b; }";
        let project = Project::new(&[("library.si", library), ("host.c", host)]);
        project.run("sic -g --emit=shared library.si -o libdivide.so");
        project.run("gcc host.c -L. -ldivide -o host");
        assert_eq!(project.attempt("./host"), trapped("[division by zero]", BY_ZERO, "library.si:2"));
    }
}

#[test]
fn a_line_of_checks_costs_a_few_bytes() {
    const LINES: usize = 20_000;
    let checks = each(LINES, |n| format!("xs[i + {n}] = xs[i];\n"));
    let program = format!(
        "fn fill(xs: [int], i: int) {{\n{checks}}}\nlet xs: [int; 12345];\nfn main(): int {{ fill(xs, 0); return 0; }}"
    );
    let project = Project::new(&[("long.si", &program)]);
    project.run("sic long.si -o plain");
    project.run("sic -g long.si");
    assert_eq!(project.attempt("./long"), trapped("", INDEX, "long.si:12347"));
    // That includes the line table.
    assert!(project.read("long").len() < project.read("plain").len() + 16 * LINES);
}
