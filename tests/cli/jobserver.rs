//! Threads take tokens from a jobserver, and each goes back however sic ends.

use std::fs::{File, OpenOptions};
use std::io::{Read, Write};
use std::os::unix::fs::OpenOptionsExt;

use crate::common::{Outcome, Status, run};
use crate::measuring::tracks;
use crate::{Project, expect_failure, large_program};

/// The two ways to name the pipe `tokens`.
const AUTHS: [&str; 2] = ["fifo:tokens", "3,4"];

/// The test's end of a jobserver.
struct Pool(File);

impl Pool {
    fn new(project: &Project) -> Pool {
        project.shell("mkfifo tokens").expect_success();
        let mut options = OpenOptions::new();
        Pool(options.read(true).write(true).custom_flags(libc::O_NONBLOCK).open(project.path("tokens")).unwrap())
    }

    /// Offers `tokens` to a shell script, and expects the same bytes back.
    #[track_caller]
    fn lend(&mut self, tokens: &str, auth: &str, project: &Project, script: &str) -> Outcome {
        self.0.write_all(tokens.as_bytes()).unwrap();
        let offer = format!("export MAKEFLAGS='-j2 --jobserver-auth={auth}'; exec 3<>tokens 4<>tokens");
        let outcome = project.shell(&format!("{offer}\n{script}"));
        let mut returned = [0; 8];
        let count = self.0.read(&mut returned).unwrap_or(0);
        returned[..count].sort_unstable();
        assert_eq!(&returned[..count], tokens.as_bytes(), "{auth}: {script}: {outcome:?}");
        outcome
    }
}

fn batch_project() -> (Project, String) {
    let project = Project::new(&[]);
    let names: Vec<String> = (0..8).map(|n| format!("{n}.si")).collect();
    names.iter().for_each(|name| project.write(name, &large_program(1500)));
    (project, format!("--time-trace=trace.json --out-dir out {}", names.join(" ")))
}

#[test]
fn tokens_bound_the_threads_and_are_returned() {
    let (project, arguments) = batch_project();
    let mut pool = Pool::new(&project);
    for auth in AUTHS {
        for tokens in ["", "x"] {
            pool.lend(tokens, auth, &project, &format!("\"$SIC\" {arguments}")).expect_success();
            let tracks = tracks(&project);
            assert!(!tokens.is_empty() || tracks.len() == 1, "{auth}: {tracks:?}");
            assert!(!tracks.iter().any(|track| track.contains("worker 2") || track.contains("helper 2")), "{tracks:?}");
        }
    }
}

/// A script that runs `action` while sic holds its tokens and waits for the import `pipe`. sic's process is `$$`.
fn while_importing(action: &str) -> String {
    // sic would respect a parent's choice to ignore a signal.
    format!("rm -f pipe; mkfifo pipe; ({action}) > pipe & exec env --default-signal \"$SIC\" a.si")
}

#[test]
fn a_signal_returns_the_tokens() {
    use libc::{SIGABRT, SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU};
    let project = Project::new(&[("a.si", "import \"pipe\";")]);
    let mut pool = Pool::new(&project);
    for auth in AUTHS {
        for signal in [SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGABRT, SIGALRM, SIGXCPU, SIGUSR1, SIGUSR2] {
            let script = while_importing(&format!("kill -{signal} $$"));
            assert_eq!(pool.lend("xy", auth, &project, &script).status, Status::Signal(signal));
        }
    }
}

#[test]
fn an_early_exit_returns_the_tokens() {
    let project = Project::new(&[("endless.si", "import \"/dev/zero\";"), ("linker.sh", "kill -TERM $PPID")]);
    let mut pool = Pool::new(&project);
    for auth in AUTHS {
        let mut lend = |script: &str| pool.lend("xy", auth, &project, script);
        project.write("b.si", &large_program(3000));
        project.write("a.si", &format!("import \"pipe\";\n{}", large_program(3000)));
        expect_failure(&lend("ulimit -v 100000; \"$SIC\" endless.si"), 1, "out of memory");
        expect_failure(&lend(&while_importing(": > a.si")), 1, "shrank");
        assert_eq!(lend("(\"$SIC\" b.si --emit=ir; echo $? >&2) | true").stderr_text(), "1\n");
        assert_eq!(lend("CC='sh linker.sh' exec \"$SIC\" b.si --emit=shared").status, Status::Signal(libc::SIGTERM));
        assert_eq!(lend("exec \"$SIC\" --run b.si").stdout_text(), "42\n");
    }
}

#[test]
fn a_jobserver_that_is_gone_is_ignored() {
    let (project, arguments) = batch_project();
    for auth in ["3,4", "-2,-2", "fifo:absent", "nonsense"] {
        let outcome = run(project.command(&arguments).env("MAKEFLAGS", format!("-j2 --jobserver-auth={auth}")));
        assert_eq!(outcome.expect_success().stderr_text(), "");
        assert_eq!(project.output_of("out/7"), "42\n");
    }
}
