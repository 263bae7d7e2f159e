//! The commands `sic` and `sic-cc`: everything that touches processes, signals and the terminal.

mod allocator;
mod arguments;
mod batch;
mod cc;
mod depfile;
mod dump_filter;
mod failure;
mod gcc_syntax;
mod idle;
mod input;
mod job;
mod json;
mod link_line;
mod linker;
mod linker_options;
mod output;
mod plan;
mod report;
mod signals;
mod statistics;
mod stopwatch;
mod system_cc;
mod tokens;
mod tools;

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::Instant;

use anstream::{AutoStream, ColorChoice};
use clap::CommandFactory;
use clap::builder::StyledStr;

pub use self::allocator::Allocator;
use self::arguments::{Arguments, ErrorFormat};
use self::failure::Failure;
use self::plan::Plan;
use self::tokens::TrackedJobserver;
use crate::Compiler;
use crate::support::threads::{self, Threads};

/// Runs `sic` on the process's arguments.
pub fn main() -> ExitCode {
    let started = Instant::now();
    let jobserver = prepare_process();
    let arguments = match gcc_syntax::normalized(std::env::args_os()).map(Arguments::from_words) {
        Ok(Ok(arguments)) => arguments,
        Ok(Err(error)) if error.use_stderr() => error.exit(),
        Ok(Err(help_or_version)) => return print_styled(&help_or_version.render()),
        Err(failure) => return fail(&failure, ErrorFormat::Human),
    };
    let outcome = match informational_text(&arguments) {
        Some(text) => output::print(&text).map(|()| ExitCode::SUCCESS),
        None => compile(&arguments, &Threads::new(arguments.jobs, jobserver), started),
    };
    outcome.unwrap_or_else(|failure| fail(&failure, arguments.error_format))
}

/// Runs `sic-cc` on the process's arguments.
pub fn cc_main() -> ExitCode {
    let threads = Threads::new(None, prepare_process());
    cc::run(&threads).map_or_else(|failure| fail(&failure, ErrorFormat::Human), ExitCode::from)
}

fn prepare_process() -> Option<TrackedJobserver> {
    allocator::keep_heap_small();
    let jobserver = threads::inherited_jobserver().map(TrackedJobserver::new);
    if jobserver.is_some() {
        signals::return_tokens_on_death();
    }
    signals::survive_file_size_limit();
    jobserver
}

/// clap would print this itself, but ignores a failure to write.
fn print_styled(text: &StyledStr) -> ExitCode {
    let has_color = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
    let text = if has_color { text.ansi().to_string() } else { text.to_string() };
    output::print(text.as_bytes()).map_or_else(|failure| fail(&failure, ErrorFormat::Human), |()| ExitCode::SUCCESS)
}

fn fail(failure: &Failure, format: ErrorFormat) -> ExitCode {
    report::print_to_stderr(&failure.render(format));
    ExitCode::from(failure.status())
}

fn compile(arguments: &Arguments, threads: &Threads, started: Instant) -> Result<ExitCode, Failure> {
    // This comes first so that a bad list of passes is reported whatever else is wrong.
    let compiler = Compiler::new(arguments.options())?;
    let plan = Plan::new(arguments)?;
    let summary = batch::run(&plan, compiler, threads);
    // After an error, the function may be in a program that failed.
    if summary.status == 0
        && let Some((search, wanted)) = summary.dump_search.as_ref().zip(arguments.dump_fn.as_ref())
        && let Some(warning) = search.warning(wanted)
    {
        report::print_to_stderr(&failure::render_warning(&warning, arguments.error_format));
    }
    if let Some(format) = arguments.time_passes {
        report::print_to_stderr(&summary.statistics.table(format, started.elapsed()));
    }
    if let Some(path) = &arguments.time_trace {
        plan.inputs.refuse_overwrite(path)?;
        output::write_bytes(path, summary.statistics.trace(started).as_bytes())?;
    }
    match summary.executable {
        Some(executable) => Err(execute(&executable, plan.jobs[0].input)),
        None => Ok(ExitCode::from(summary.status)),
    }
}

/// Replaces this process with the program, which inherits its streams and signals. Returns only on failure.
fn execute(executable: &File, source: &Path) -> Failure {
    let error = Command::new(format!("/proc/self/fd/{}", executable.as_raw_fd())).arg0(source).exec();
    Failure::io("run", source, &error)
}

/// The text that an option asks for instead of a compile.
fn informational_text(arguments: &Arguments) -> Option<Vec<u8>> {
    let mut text = Vec::new();
    if arguments.list_passes {
        for (name, level, summary) in crate::passes() {
            writeln!(text, "{name:<20} -{level:?}  {summary}").ok()?;
        }
    } else if let Some(shell) = arguments.completions {
        clap_complete::generate(shell, &mut Arguments::command(), "sic", &mut text);
    } else if arguments.man {
        clap_mangen::Man::new(Arguments::command()).render(&mut text).ok()?;
    } else {
        return None;
    }
    Some(text)
}
