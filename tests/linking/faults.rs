//! An executable's handler for stack overflows, beside one that C code set before it.

use crate::common::{self, Outcome, Status};
use crate::project::{ASSEMBLERS, Project, require_all};

const PROGRAM: &str = "
extern fn provoke(): int;
fn down(n: int): int { let pad: [int; 9]; pad[n & 7] = down(n + 1); return pad[3] + 1; }
fn main(): int { out(provoke()); out(provoke()); return down(0); }";

/// `SETUP` runs before Si's constructor.
const HOST: &str = r#"
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>
static volatile int *page, count;
static char own_stack[1 << 16];
static int is_blocked(int signal) { sigset_t set; sigprocmask(0, 0, &set); return sigismember(&set, signal); }
static void plain(int signal) {
    count += (signal == SIGSEGV) + 10 * is_blocked(SIGUSR1);
    mprotect((void *)page, 4096, PROT_READ);
}
static void informed(int signal, siginfo_t *info, void *context) {
    char *here = __builtin_frame_address(0);
    count += 100 * (here > own_stack && here < own_stack + sizeof own_stack);
    if (info->si_addr != page || !((ucontext_t *)context)->uc_stack.ss_size) _exit(3);
    plain(signal);
}
static int touch(void) { mprotect((void *)page, 4096, PROT_NONE); return *page; }
__attribute__((constructor(101))) static void set_up(void) {
    struct sigaction action = {0};
    page = mmap(0, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    SETUP;
    sigaction(SIGSEGV, &action, 0);
}
int provoke(void) { PROVOKE; return count; }"#;

const OVERFLOW: &str = "error: stack overflow\n";

#[test]
fn other_faults_go_to_the_earlier_action() {
    if !require_all(&["cc", "nasm"]) {
        return;
    }
    let informed = "action.sa_sigaction = informed; action.sa_flags = SA_SIGINFO";
    let on_own_stack = format!("{informed} | SA_ONSTACK; sigaltstack(&(stack_t){{own_stack, 0, 1 << 16}}, 0)");
    let cases = [
        ("action.sa_handler = plain", "touch()", "1\n2\n", OVERFLOW),
        ("action.sa_handler = plain", "raise(SIGSEGV)", "1\n2\n", OVERFLOW),
        ("action.sa_handler = plain; sigaddset(&action.sa_mask, SIGUSR1)", "touch()", "11\n22\n", OVERFLOW),
        ("action.sa_handler = plain; action.sa_flags = SA_RESETHAND", "touch()", "1\n", ""),
        (informed, "touch()", "1\n2\n", OVERFLOW),
        (&on_own_stack, "touch()", "101\n202\n", OVERFLOW),
        ("action.sa_handler = SIG_IGN", "raise(SIGSEGV)", "0\n0\n", OVERFLOW),
        ("action.sa_handler = SIG_IGN", "touch()", "", ""),
        ("action.sa_handler = SIG_DFL", "raise(SIGSEGV)", "", ""),
    ];
    for ((setup, provoke, stdout, stderr), assembler) in cases.into_iter().zip(ASSEMBLERS.into_iter().cycle()) {
        let host = HOST.replace("SETUP", setup).replace("PROVOKE", provoke);
        let project = Project::new(&[("program.si", PROGRAM), ("host.c", &host)]);
        project.run("cc -c host.c");
        project.run(&format!("sic --verify-each {assembler} program.si host.o"));
        let expected = Outcome { stdout: stdout.into(), stderr: stderr.into(), status: Status::Signal(libc::SIGSEGV) };
        assert_eq!(project.attempt("./program"), expected, "{setup}; {provoke}");
    }
}

#[test]
fn address_sanitizer_reports_a_fault_in_c() {
    if !require_all(&["gcc"]) {
        return;
    }
    for (body, report) in [("*(volatile int *)8", "AddressSanitizer: SEGV on unknown address"), ("0", OVERFLOW)] {
        let host = format!("int provoke(void) {{ return {body}; }}");
        let project = Project::new(&[("program.si", PROGRAM), ("host.c", &host)]);
        project.run("gcc -fsanitize=address -c host.c");
        common::run(project.command("sic program.si host.o").env("CC", "gcc -fsanitize=address")).expect_success();
        let outcome = project.attempt("./program");
        assert!(outcome.stderr_text().contains(report), "{outcome:?}");
    }
}
