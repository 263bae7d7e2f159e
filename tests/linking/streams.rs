//! Standard input and output that fail or wait, in each layer of the runtime.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::{UnixDatagram, UnixStream};
use std::process::{Child, Stdio};

use crate::process::expect_shown;
use crate::project::{Project, require_all};

/// Prompts for each byte, and answers with the next one.
const WORK: &str = "pub fn work(): int {
    let input: [byte; 1];
    while (true) { put('>'); if (read(input) == 0) { return 0; } put(input[0] + 1); }
}";

/// Runs `test` with `./program` as a static executable, with libm, beside C that may print, and in a host.
fn in_each_layer(test: impl Fn(&Project, &str)) {
    if !require_all(&["cc"]) {
        return;
    }
    let main = "fn main(): int { return work(); }";
    let layers = [
        ("static", format!("{WORK} {main}")),
        ("libm", format!("{WORK} {main} extern fn sin(x: double): double;")),
        ("C", format!("{WORK} {main} extern fn putchar(c: int): int; fn put(c: byte) {{ putchar(c as int); }}")),
        ("host", WORK.to_owned()),
    ];
    for (layer, text) in layers {
        let project =
            Project::new(&[("program.si", &text), ("host.c", "int work(void); int main() { return work(); }")]);
        if layer == "host" {
            project.run("sic -c program.si");
            project.run("cc host.c program.o -o program");
        } else {
            project.run("sic program.si");
        }
        test(&project, layer);
    }
}

/// Returns once the child is asleep, or has ended.
fn await_sleep(child: &Child) {
    while fs::read_to_string(format!("/proc/{}/stat", child.id()))
        .unwrap()
        .split(' ')
        .nth(2)
        .is_some_and(|state| matches!(state, "R" | "D"))
    {
        std::thread::yield_now();
    }
}

#[test]
fn a_failed_read_gives_a_message_and_status_1() {
    in_each_layer(|project, layer| {
        for input in [File::open("/").unwrap(), File::create(project.path("write-only")).unwrap()] {
            let output = project.command("./program").stdin(input).output().unwrap();
            assert_eq!((output.status.code(), &output.stdout[..]), (Some(1), &b">"[..]), "{layer}");
            assert_eq!(output.stderr, b"error: cannot read standard input\n", "{layer}");
        }
    });
}

#[test]
fn each_answer_shows_before_the_next_question_is_awaited() {
    in_each_layer(|project, layer| {
        for is_nonblocking in [false, true] {
            let (mut questions, input) = UnixStream::pair().unwrap();
            input.set_nonblocking(is_nonblocking).unwrap();
            let mut child =
                project.command("./program").stdin(OwnedFd::from(input)).stdout(Stdio::piped()).spawn().unwrap();
            let mut answers = child.stdout.take().unwrap();
            for (question, answer) in [("", ">"), ("a", "b>"), ("klm", "l>m>n>"), ("x", "y>")] {
                questions.write_all(question.as_bytes()).unwrap();
                expect_shown(&mut answers, answer).expect(layer);
                await_sleep(&child);
            }
            drop(questions);
            assert!(child.wait().unwrap().success(), "{layer}");
        }
    });
}

#[test]
fn a_filter_does_not_write_for_each_read() {
    let text = format!("{WORK} fn main(): int {{ return work(); }}");
    let project = Project::new(&[("program.si", &text), ("input", "aaaa")]);
    project.run("sic program.si");
    // Each write is one datagram.
    let (writes, output) = UnixDatagram::pair().unwrap();
    let input = File::open(project.path("input")).unwrap();
    assert!(project.command("./program").stdin(input).stdout(OwnedFd::from(output)).status().unwrap().success());
    let mut first = [0; 20];
    let size = writes.recv(&mut first).unwrap();
    assert_eq!(&first[..size], b">b>b>b>b>");
}

#[test]
fn a_message_waits_for_room_on_standard_error() {
    let project = Project::new(&[("program.si", "let zero: int; fn main(): int { return 1 / zero; }")]);
    project.run("sic program.si");
    let (mut reader, mut full) = UnixStream::pair().unwrap();
    full.set_nonblocking(true).unwrap();
    while full.write(&[b' '; 4096]).is_ok() {}
    let mut child = project.command("./program").stderr(OwnedFd::from(full)).spawn().unwrap();
    await_sleep(&child);
    let mut received = String::new();
    reader.read_to_string(&mut received).unwrap();
    child.wait().unwrap();
    assert_eq!(received.trim_start(), "error: division by zero\n");
}
