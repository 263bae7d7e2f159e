//! What the test binaries share: the `sic` command, outside programs, and running what sic writes.

// Each test binary uses a different part of this module.
#![allow(dead_code)]

pub mod case;
pub mod route;
pub mod wasi;

use std::io::{Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Once, mpsc};
use std::time::Duration;
use std::{env, fmt, thread};

pub use tempfile::TempDir;

/// Catches a hang. It is generous because no test measures speed.
pub const TIME_LIMIT: Duration = Duration::from_secs(180);

/// A program that prints without end loses its pipe after this many bytes.
const OUTPUT_LIMIT: u64 = 256 << 20;

/// The compiler under test: `$SIC_UNDER_TEST`, or else the one that Cargo built.
pub fn sic_path() -> PathBuf {
    match env::var_os("SIC_UNDER_TEST") {
        Some(path) => std::path::absolute(path).expect("SIC_UNDER_TEST is a path"),
        None => env!("CARGO_BIN_EXE_sic").into(),
    }
}

/// A `sic` command that does not see Cargo's jobserver.
pub fn sic() -> Command {
    without_jobserver(sic_path())
}

/// The same for the `sic-cc` that lies beside it.
pub fn sic_cc() -> Command {
    without_jobserver(sic_cc_path())
}

pub fn sic_cc_path() -> PathBuf {
    sic_path().with_file_name("sic-cc")
}

fn without_jobserver(program: PathBuf) -> Command {
    let mut command = Command::new(program);
    command.env_remove("CARGO_MAKEFLAGS").env_remove("MAKEFLAGS").env_remove("MFLAGS");
    command
}

/// A path in the repository.
pub fn repo_path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

/// A new folder, removed when dropped.
pub fn temp_dir() -> TempDir {
    tempfile::Builder::new().prefix("sic-test-").tempdir().expect("a temporary folder")
}

/// Writes `folder/name`, making missing folders, and returns its path.
pub fn write_file(folder: impl AsRef<Path>, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
    let path = folder.as_ref().join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(&path, contents).unwrap();
    path
}

/// Whether `program` is on `PATH`. If not, says that the test skipped, or fails it when `CI` is set.
pub fn require(program: &str) -> bool {
    let path = env::var_os("PATH").unwrap_or_default();
    if env::split_paths(&path).any(|folder| folder.join(program).is_file()) {
        return true;
    }
    assert!(env::var_os("CI").is_none(), "`{program}` must be installed when CI is set");
    // Unlike `eprintln!`, this is not captured, so it shows for a test that passes.
    let test = thread::current();
    let notice = format!("skipped {}: `{program}` is not installed\n", test.name().unwrap_or("a test"));
    std::io::stderr().write_all(notice.as_bytes()).unwrap();
    false
}

/// How a program ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Exit(i32),
    /// Compare with `libc::SIGFPE` and the like.
    Signal(i32),
    TimedOut,
    /// A WebAssembly module executed `unreachable`.
    Unreachable,
    /// A WebAssembly engine ran out of stack.
    EngineStackOverflow,
    /// A WebAssembly engine refused the module or trapped for another reason, which ends `stderr`.
    EngineError,
}

/// All that a finished program showed.
#[derive(Clone, PartialEq, Eq)]
pub struct Outcome {
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    pub status: Status,
}

impl Outcome {
    pub fn stdout_text(&self) -> String {
        String::from_utf8_lossy(&self.stdout).into_owned()
    }

    pub fn stderr_text(&self) -> String {
        String::from_utf8_lossy(&self.stderr).into_owned()
    }

    /// Panics unless the status is 0.
    #[track_caller]
    pub fn expect_success(self) -> Self {
        assert!(self.status == Status::Exit(0), "{self:?}");
        self
    }
}

impl fmt::Debug for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let start = |bytes: &[u8]| String::from_utf8_lossy(&bytes[..bytes.len().min(4000)]).into_owned();
        write!(f, "{:?}\n--- stdout\n{}--- stderr\n{}", self.status, start(&self.stdout), start(&self.stderr))
    }
}

/// Runs a command with no input.
pub fn run(command: &mut Command) -> Outcome {
    run_with(command, b"", TIME_LIMIT)
}

/// Runs an executable with no arguments.
pub fn run_executable(path: impl AsRef<Path>, input: &[u8]) -> Outcome {
    run_with(&mut Command::new(path.as_ref()), input, TIME_LIMIT)
}

/// Runs a command on `input`, and kills it after `limit`.
pub fn run_with(command: &mut Command, input: &[u8], limit: Duration) -> Outcome {
    forbid_core_dumps();
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
    let (mut stdin, stdout, stderr) = (child.stdin.take().unwrap(), child.stdout.take(), child.stderr.take());
    let (closed, wait_for_close) = mpsc::channel();
    thread::scope(|scope| {
        if input.is_empty() {
            drop(stdin);
        } else {
            // A program need not read its input, so a broken pipe is no fault.
            scope.spawn(move || stdin.write_all(input).ok());
        }
        let stdout = scope.spawn(|| drain(stdout.unwrap()));
        let stderr = scope.spawn(move || (drain(stderr.unwrap()), closed.send(())).0);
        let timed_out = wait_for_close.recv_timeout(limit).is_err();
        if timed_out {
            child.kill().unwrap();
        }
        let end = child.wait().unwrap();
        let status = match end.code() {
            _ if timed_out => Status::TimedOut,
            Some(code) => Status::Exit(code),
            None => Status::Signal(end.signal().unwrap()),
        };
        Outcome { stdout: stdout.join().unwrap(), stderr: stderr.join().unwrap(), status }
    })
}

fn drain(pipe: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    pipe.take(OUTPUT_LIMIT).read_to_end(&mut bytes).unwrap();
    bytes
}

/// Children inherit the limit, which is cheaper than setting it in each.
#[expect(unsafe_code, reason = "a resource limit, through libc")]
fn forbid_core_dumps() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        // SAFETY: the pointer is to a live `rlimit`.
        unsafe { libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 }) };
    });
}

/// The number in an environment variable, or `default` if it is not set.
pub fn env_number(name: &str, default: u64) -> u64 {
    env::var(name).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

/// Fails the test with the first few of `failures`, if there are any.
#[track_caller]
pub fn expect_none(failures: impl IntoIterator<Item = String>) {
    let failures: Vec<String> = failures.into_iter().collect();
    assert!(failures.is_empty(), "{} failed:\n\n{}", failures.len(), failures[..failures.len().min(30)].join("\n\n"));
}

/// `item(0)` to `item(count - 1)`, end to end.
pub fn each(count: usize, item: impl FnMut(usize) -> String) -> String {
    (0..count).map(item).collect()
}
