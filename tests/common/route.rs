//! The ways from a source file to a running program: a target and the optimiser's options.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{fmt, fs};

use super::case::Behaviour;
use super::{Outcome, Status, TIME_LIMIT, repo_path, run, run_with, sic, temp_dir, wasi, write_file};

pub const LEVELS: [&str; 3] = ["-O0", "-O1", "-O2"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    Native,
    Nasm,
    Wasm,
    Wat,
    /// A binary module under Node's WASI.
    Node,
}

#[derive(Clone, Debug)]
pub struct Route {
    pub target: Target,
    pub flags: Vec<String>,
    /// How long one run may take.
    pub limit: Duration,
}

/// A source file, and what it must do on an input.
pub struct Trial<'a> {
    pub path: &'a Path,
    pub input: &'a [u8],
    pub expected: &'a Behaviour,
}

#[derive(Clone, Debug)]
pub enum Fault {
    /// sic failed, or wrote an invalid module.
    Compile(String),
    Run(String),
}

impl Route {
    pub fn new(target: Target, level: &str) -> Route {
        let target_flag = match target {
            Target::Native => "--emit=exe",
            Target::Nasm => "--assembler=nasm",
            Target::Wasm | Target::Node => "--emit=wasm",
            Target::Wat => "--emit=wat",
        };
        Route { target, flags: vec![level.into(), target_flag.into()], limit: TIME_LIMIT }
    }

    pub fn with(mut self, flag: impl Into<String>) -> Route {
        self.flags.push(flag.into());
        self
    }

    pub fn verified(self) -> Route {
        self.with("--verify-each")
    }

    pub fn is_native(&self) -> bool {
        matches!(self.target, Target::Native | Target::Nasm)
    }

    /// Compiles the trials as one batch, runs each, and returns the faults by index.
    pub fn faults(&self, trials: &[Trial]) -> Vec<(usize, Fault)> {
        let folder = temp_dir();
        let compiled = self.compile(trials.iter().map(|trial| trial.path), folder.path());
        if compiled.status == Status::Exit(0) && compiled.stdout.is_empty() && compiled.stderr.is_empty() {
            let check = |trial: &Trial| {
                let outcome = self.run(&self.output(trial.path, folder.path()), trial.input).map_err(Fault::Compile)?;
                trial.expected.check(&outcome).map_err(Fault::Run)
            };
            return trials.iter().enumerate().filter_map(|(index, trial)| Some((index, check(trial).err()?))).collect();
        }
        // Halve the batch to find the files at fault. If none fails alone, blame the first.
        let mut faults = Vec::new();
        if trials.len() > 1 {
            let (left, right) = trials.split_at(trials.len() / 2);
            faults = self.faults(left);
            faults.extend(self.faults(right).into_iter().map(|(index, fault)| (index + left.len(), fault)));
        }
        if !faults.iter().any(|(_, fault)| matches!(fault, Fault::Compile(_))) {
            let message = format!("{:?} on {} file(s)\n{}", compiled.status, trials.len(), compiled.stderr_text());
            faults.push((0, Fault::Compile(message)));
        }
        faults
    }

    /// As `faults`, in words.
    pub fn failures(&self, trials: &[Trial]) -> Vec<String> {
        let describe = |(index, fault): (usize, _)| format!("sic {self} {}: {fault}", trials[index].path.display());
        self.faults(trials).into_iter().map(describe).collect()
    }

    pub fn compile<'a>(&self, sources: impl IntoIterator<Item = &'a Path>, folder: &Path) -> Outcome {
        run(sic().args(&self.flags).arg("--out-dir").arg(folder).args(sources))
    }

    /// Where `compile` puts the result for `source`.
    pub fn output(&self, source: &Path, folder: &Path) -> PathBuf {
        folder.join(source.file_name().unwrap()).with_extension(match self.target {
            Target::Native | Target::Nasm => "",
            Target::Wasm | Target::Node => "wasm",
            Target::Wat => "wat",
        })
    }

    /// Runs what `compile` wrote. An error means that it is no valid module.
    pub fn run(&self, output: &Path, input: &[u8]) -> Result<Outcome, String> {
        let module = match self.target {
            Target::Native | Target::Nasm => return Ok(run_with(&mut Command::new(output), input, self.limit)),
            Target::Node => return Ok(self.run_under_node(output, input)),
            Target::Wasm => fs::read(output).unwrap(),
            Target::Wat => wat::parse_file(output).map_err(|error| error.to_string())?,
        };
        wasi::validate(&module)?;
        Ok(wasi::run_with_fuel(&module, input, wasi::FUEL / TIME_LIMIT.as_secs() * self.limit.as_secs()))
    }

    fn run_under_node(&self, module: &Path, input: &[u8]) -> Outcome {
        let mut node = Command::new("node");
        node.arg("--no-warnings").arg(repo_path("tests/common/wasi.mjs")).arg(module);
        let mut outcome = run_with(&mut node, input, self.limit);
        let stderr = outcome.stderr_text();
        if let Some((own, error)) = stderr.split_once("engine: ") {
            outcome.status = match error.trim_end() {
                "unreachable" => Status::Unreachable,
                "Maximum call stack size exceeded" => Status::EngineStackOverflow,
                _ => return Outcome { status: Status::EngineError, ..outcome },
            };
            outcome.stderr = own.into();
        }
        outcome
    }

    /// Whether sic takes these options. It refuses a set of passes that cannot work.
    pub fn is_accepted(&self) -> bool {
        let folder = temp_dir();
        let source = write_file(&folder, "probe.si", "fn main(): int { return 0; }");
        self.compile([source.as_path()], folder.path()).status != Status::Exit(2)
    }
}

/// The passes that -O2 can do without, one at a time.
pub fn optional_passes() -> Vec<String> {
    let listing = run(sic().arg("--list-passes")).expect_success().stdout_text();
    let mut names: Vec<String> =
        listing.lines().filter_map(|line| Some(line.split_whitespace().next()?.into())).collect();
    names.retain(|name| Route::new(Target::Native, "-O2").with(format!("--disable-pass={name}")).is_accepted());
    assert!(!names.is_empty(), "no pass can be disabled:\n{listing}");
    names
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.flags.join(" "))
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Fault::Compile(message) => write!(f, "does not compile: {message:.1500}"),
            Fault::Run(message) => write!(f, "runs wrongly: {message:.1500}"),
        }
    }
}
