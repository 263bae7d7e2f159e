//! `sic-cc`, for tools that expect `cc`. It turns gcc's command line into a [`Plan`], and runs that as `sic` does.

mod command;
mod flags;
mod foreign;
mod information;
mod jobs;
mod language;
mod processor;

use self::command::{Command, Stage};
use super::arguments::ErrorFormat;
use super::failure::{Failure, render_warning};
use super::plan::Plan;
use super::report::{Summary, print_to_stderr};
use super::{batch, gcc_syntax, output, system_cc};
use crate::Compiler;
use crate::support::threads::Threads;

/// Gives the exit status.
pub fn run(threads: &Threads) -> Result<u8, Failure> {
    system_cc::decline_if_sought()?;
    let command = Command::read(gcc_syntax::expanded(std::env::args_os())?)?;
    if let Some(answer) = &command.answer {
        return output::print(answer.as_bytes()).map(|()| 0);
    }
    if command.is_verbose {
        print_to_stderr(&information::verbose(&command));
    }
    if !command.has_inputs() {
        return match command.link.options.only_for_cc {
            Some(_) => foreign::ask_linker(&command),
            None if command.is_verbose => Ok(0),
            None => Err(Failure::Usage("no input file".into())),
        };
    }
    let mut plan = jobs::plan(&command)?;
    if command.stage == Stage::Link { link(&command, &mut plan, threads) } else { translate(&command, &plan, threads) }
}

fn link<'a>(command: &'a Command, plan: &mut Plan<'a>, threads: &Threads) -> Result<u8, Failure> {
    let summary = run_batch(plan, threads)?;
    if summary.status != 0 || command.links_source_directly() {
        return Ok(summary.status);
    }
    plan.jobs = vec![jobs::final_link(command)];
    plan.objects = summary.objects;
    plan.has_sources = false;
    plan.refuse_faults()?;
    Ok(run_batch(plan, threads)?.status)
}

fn translate(command: &Command, plan: &Plan, threads: &Threads) -> Result<u8, Failure> {
    for path in command.link.files() {
        let warning = format!("{} is not used, since nothing is linked", path.display());
        print_to_stderr(&render_warning(&warning, ErrorFormat::Human));
    }
    let status = run_batch(plan, threads)?.status;
    Ok(status.max(foreign::assemble(command, plan)?))
}

fn run_batch(plan: &Plan, threads: &Threads) -> Result<Summary, Failure> {
    if plan.jobs.is_empty() {
        return Ok(Summary::default());
    }
    Ok(batch::run(plan, Compiler::new(plan.arguments.options())?, threads))
}
