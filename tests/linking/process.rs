//! An executable's dealings with the operating system: terminals, pipes, full disks and signals.

#![expect(unsafe_code, reason = "terminals, pipes and signal masks, through libc")]

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::Stdio;
use std::ptr::null_mut;

use crate::common::{self, Status, TIME_LIMIT};
use crate::project::Project;

fn build(body: &str) -> Project {
    build_after("", body)
}

/// A program that runs `opening`, and then `body` in a frame of its own.
fn build_after(opening: &str, body: &str) -> Project {
    let text = format!(
        "fn down(n: int): int {{ let pad: [int; 9]; pad[n & 7] = down(n + 1); return pad[3] + 1; }}
        fn body() {{ let input: [byte; 1]; {body} }}
        fn main(): int {{ {opening} body(); return 0; }}"
    );
    let project = Project::new(&[("program.si", &text)]);
    project.run("sic program.si");
    project
}

/// The two ends of a new terminal: the user's and the program's.
fn terminal() -> (File, File) {
    let (mut user, mut program) = (0, 0);
    // SAFETY: the pointers are to live integers, which then hold descriptors that nothing else owns.
    unsafe {
        assert_eq!(libc::openpty(&mut user, &mut program, null_mut(), null_mut(), null_mut()), 0);
        (File::from_raw_fd(user), File::from_raw_fd(program))
    }
}

/// Reads what the program must show while it is still running.
pub fn expect_shown(terminal: &mut (impl Read + AsRawFd), expected: &str) -> io::Result<()> {
    for byte in expected.bytes() {
        let mut wanted = libc::pollfd { fd: terminal.as_raw_fd(), events: libc::POLLIN, revents: 0 };
        // SAFETY: the pointer is to one live `pollfd`.
        let ready = unsafe { libc::poll(&mut wanted, 1, TIME_LIMIT.as_millis() as i32) };
        let mut shown = [0];
        if ready != 1 || terminal.read(&mut shown)? != 1 || shown != [byte] {
            return Err(io::Error::other(format!("{expected:?} was not shown")));
        }
    }
    Ok(())
}

#[test]
fn a_terminal_sees_each_line_and_a_prompt_at_once() {
    let project = build(r#"print("name? "); read(input); out(42); while (true) {}"#);
    let (mut user, screen) = terminal();
    let mut child = project.command("./program").stdin(Stdio::piped()).stdout(screen).spawn().unwrap();
    let shown = expect_shown(&mut user, "name? ")
        .and_then(|()| child.stdin.as_mut().unwrap().write_all(b"x"))
        .and_then(|()| expect_shown(&mut user, "42\r\n"));
    child.kill().unwrap();
    child.wait().unwrap();
    shown.unwrap();
}

#[test]
fn a_closed_pipe_ends_the_program_by_sigpipe() {
    let project = build("while (true) { out(1); }");
    let mut child = project.command("./program").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.signal(), output.stderr), (Some(libc::SIGPIPE), Vec::new()));
}

#[test]
fn a_failed_write_gives_a_message_and_status_1() {
    for body in ["out(1);", "while (true) { out(1); }", "out(1); exit(9);"] {
        let project = build(body);
        let output = project.command("./program").stdout(File::create("/dev/full").unwrap()).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{body}");
        assert_eq!(output.stderr, b"error: cannot write to standard output\n");
    }
}

#[test]
fn short_writes_to_a_pipe_that_does_not_block_lose_nothing() {
    let project = build(
        "let big: [byte; 300000];
        for (i in 0..len(big)) { big[i] = (i % 251) as byte; }
        put(7); print(big); print(big[..65535]); print(big[..65536]);",
    );
    let (mut reader, writer) = io::pipe().unwrap();
    // SAFETY: the descriptor is open, and neither command takes a pointer.
    unsafe {
        assert_eq!(libc::fcntl(writer.as_raw_fd(), libc::F_SETFL, libc::O_NONBLOCK), 0);
        assert!(libc::fcntl(writer.as_raw_fd(), libc::F_SETPIPE_SZ, 4096) > 0);
    }
    let mut child = project.command("./program").stdout(writer).spawn().unwrap();
    let mut received = Vec::new();
    reader.read_to_end(&mut received).unwrap();
    assert!(child.wait().unwrap().success());
    let big: Vec<u8> = (0..300_000).map(|i| (i % 251) as u8).collect();
    assert!(received == [&[7], &big[..], &big[..65535], &big[..65536]].concat());
}

#[test]
fn a_read_fills_its_buffer_from_many_pieces() {
    let project = build("let big: [byte; 200000]; out(read(big)); out(big[199999]); out(read(big)); out(read(big));");
    let input: Vec<u8> = (0..200_005).map(|i| (i % 251) as u8).collect();
    let outcome = common::run_executable(project.path("program"), &input).expect_success();
    assert_eq!(outcome.stdout_text(), format!("200000\n{}\n5\n0\n", 199_999 % 251));
}

#[test]
fn a_trap_dies_by_its_signal_even_if_that_is_blocked_and_ignored() {
    let traps = [
        ("out(1 / read(input));", libc::SIGFPE, "division by zero"),
        ("out(input[1 + read(input)]);", libc::SIGABRT, "index out of range"),
        ("out(down(0));", libc::SIGSEGV, "stack overflow"),
        ("let huge: [long; 100000000]; out(huge[read(input)]);", libc::SIGSEGV, "stack overflow"),
    ];
    for (body, signal, cause) in traps {
        let project = build_after("out(5);", body);
        let mut command = project.command("./program");
        // SAFETY: these calls are safe between fork and exec, and a zeroed set is a valid one.
        unsafe {
            command.pre_exec(move || {
                let mut all = std::mem::zeroed();
                libc::sigfillset(&mut all);
                libc::sigprocmask(libc::SIG_BLOCK, &all, null_mut());
                libc::signal(signal, libc::SIG_IGN);
                Ok(())
            });
        }
        let outcome = common::run(&mut command);
        assert_eq!(outcome.status, Status::Signal(signal), "{body}");
        assert_eq!((outcome.stdout_text(), outcome.stderr_text()), ("5\n".into(), format!("error: {cause}\n")));
    }
}
