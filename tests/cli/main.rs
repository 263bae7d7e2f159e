//! The commands, as a user or a build system sees them.

#[path = "../common/mod.rs"]
mod common;

mod build_support;
mod c_input;
mod cc_compiling;
mod cc_linking;
mod diagnostics;
mod faults;
mod jobserver;
mod linking;
mod measuring;
mod outputs;
mod processors;
mod usage;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use common::{Outcome, Status, TempDir};

/// Prints 42.
const GOOD: &str = "fn main(): int {\n    out(6 * 7);\n    return 0;\n}\n";
/// Has one error, at 2:12.
const BAD: &str = "fn main(): int {\n    return missing;\n}\n";
const LIBRARY: &str = "pub fn twice(x: int): int { return 2 * x; }\n";

/// With `TWICE_C`, it prints 42.
const MAIN_C: &str = "#include <stdio.h>\nint twice(int);\nint main(void) { printf(\"%d\\n\", twice(21)); }\n";
const TWICE_C: &str = "int twice(int x) { return 2 * x; }\n";

/// A program of many exported functions, which prints 42.
fn large_program(functions: usize) -> String {
    let function = |n| format!("pub fn f{n}(x: int): int {{ if (x < {n}) {{ out(x); }} return x * {n} + 1; }}\n");
    (0..functions).map(function).collect::<String>() + GOOD
}

/// A temporary folder to run sic in.
struct Project(TempDir);

impl Project {
    fn new(files: &[(&str, &str)]) -> Project {
        let project = Project(common::temp_dir());
        for (name, text) in files {
            project.write(name, text);
        }
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        common::write_file(&self.0, name, text);
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// The names in a folder, hidden ones too, in order and parted by spaces.
    fn list(&self, folder: &str) -> String {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names.join(" ")
    }

    /// `arguments` are parted by spaces.
    fn command(&self, arguments: &str) -> Command {
        let mut command = common::sic();
        command.current_dir(&self.0).args(arguments.split_whitespace()).env_remove("CC").env_remove("CLICOLOR_FORCE");
        command
    }

    fn sic(&self, arguments: &str) -> Outcome {
        common::run(&mut self.command(arguments))
    }

    /// Expects success, which prints nothing.
    #[track_caller]
    fn build(&self, arguments: &str) {
        let outcome = self.sic(arguments).expect_success();
        assert!(outcome.stdout.is_empty() && outcome.stderr.is_empty(), "{outcome:?}");
    }

    fn cc_command(&self, arguments: &str) -> Command {
        let mut command = common::sic_cc();
        command.current_dir(&self.0).args(arguments.split_whitespace()).env_remove("CC").env_remove("CLICOLOR_FORCE");
        command
    }

    /// Runs `sic-cc` with no other program in reach.
    fn cc(&self, arguments: &str) -> Outcome {
        common::run(self.cc_command(arguments).env("PATH", "/absent"))
    }

    /// Expects success with no message, and gives what `sic-cc` printed.
    #[track_caller]
    fn cc_output(&self, arguments: &str) -> String {
        let outcome = self.cc(arguments).expect_success();
        assert!(outcome.stderr.is_empty(), "{outcome:?}");
        outcome.stdout_text()
    }

    /// Runs a shell script, in which `$SIC` is the compiler.
    fn shell(&self, script: &str) -> Outcome {
        let mut shell = Command::new("sh");
        shell.current_dir(&self.0).args(["-c", script]).env("SIC", common::sic_path());
        common::run(shell.env_remove("CARGO_MAKEFLAGS").env_remove("MAKEFLAGS").env_remove("MFLAGS"))
    }

    #[track_caller]
    fn output_of(&self, executable: &str) -> String {
        common::run_executable(self.path(executable), b"").expect_success().stdout_text()
    }
}

#[track_caller]
fn expect_failure(outcome: &Outcome, status: i32, message: &str) {
    assert!(
        outcome.status == Status::Exit(status) && outcome.stderr_text().contains(message),
        "{message}: {outcome:?}"
    );
}
