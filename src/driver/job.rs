//! Takes one program from its file to its outputs.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use rustix::fs::MemfdFlags;

use super::arguments::OutputKind;
use super::depfile;
use super::dump_filter::Search;
use super::failure::Failure;
use super::input::is_standard_stream;
use super::output::Output;
use super::plan::{Job, Plan};
use super::report::Report;
use super::tools::Toolchain;
use crate::support::file_loader::with_canonical_identity;
use crate::support::threads::Threads;
use crate::{Compiler, Loader, Program, Source};

/// Finds files as the plan says, and notes each among its inputs.
struct PlanLoader<'a>(&'a Plan<'a>);

impl Loader for PlanLoader<'_> {
    fn load(&mut self, importer: &Path, path: &Path) -> io::Result<Source> {
        self.0.loader.search(importer, path, |path| self.0.inputs.read(path).map(with_canonical_identity))
    }

    fn load_from(&mut self, folder: &Path, path: &Path) -> io::Result<Source> {
        self.0.inputs.read(&folder.join(path))
    }

    fn include_dirs(&self) -> &[PathBuf] {
        self.0.loader.include_dirs()
    }
}

pub fn run(plan: &Plan, job: &Job, compiler: &mut Compiler, threads: &Threads, worker: usize) -> Report {
    let start = Instant::now();
    let mut report = Report::default();
    report.failure = compile(plan, job, compiler, threads, &mut report).err();
    if let Some(timings) = &mut report.timings {
        report.file_timing = Some(report.stopwatch.finish(job.input, worker, start, timings));
    }
    report
}

fn compile(
    plan: &Plan,
    job: &Job,
    compiler: &mut Compiler,
    threads: &Threads,
    report: &mut Report,
) -> Result<(), Failure> {
    let read = || if plan.has_sources { plan.inputs.read_root(job.input) } else { Ok(Source::new(job.input, "")) };
    let source = report.stopwatch.time("read", read)?;
    let permits = threads.permits_for(&source);
    compiler.set_threads(1 + permits.len());
    let mut program = compiler.open(source, &mut PlanLoader(plan))?;
    let written = write_outputs(plan, job, &mut program, report);
    report.dumps = program.take_dumps();
    report.dump_search = plan.arguments.dump_fn.as_ref().map(|wanted| Search::new(wanted, &program, &report.dumps));
    report.timings = program.take_timings();
    if plan.jobs.len() == 1 {
        // The process is about to end, and that frees the memory faster than dropping it would.
        std::mem::forget(program);
    }
    written
}

fn write_outputs(plan: &Plan, job: &Job, program: &mut Program, report: &mut Report) -> Result<(), Failure> {
    if plan.arguments.check {
        return Ok(program.check()?);
    }
    job.files().try_for_each(|path| plan.inputs.refuse_overwrite(path))?;
    let mut toolchain = Toolchain::new(plan, program, &mut report.stopwatch, &mut report.warnings);
    let mut finished = Vec::new();
    for (kind, path) in &job.outputs {
        let mut output = Output::new(path, kind.is_linked());
        let name = output.name();
        // A batch's standard output must come in input order.
        let is_buffered = is_standard_stream(path) && plan.jobs.len() > 1;
        toolchain.make(*kind, if is_buffered { &mut report.stdout } else { &mut output }, name)?;
        finished.push(output);
    }
    let executable = if plan.arguments.run { Some(executable_in_memory(&mut toolchain, job.input)?) } else { None };
    if let Some(path) = &job.depfile {
        let mut output = Output::new(path, false);
        let text = depfile::text(plan, job, program.files().filter(|_| plan.has_sources))?;
        output.write_all(&text).map_err(|error| Failure::io("write", output.name(), &error))?;
        // The depfile is committed first: if sic is killed between the two, the stale output is still rebuilt.
        finished.insert(0, output);
    }
    if plan.arguments.keep_unchanged {
        finished.retain(|output| !output.is_unchanged());
    }
    // No output appears unless all could be made.
    report.stopwatch.time("commit", || finished.into_iter().try_for_each(Output::commit))?;
    report.executable = executable;
    Ok(())
}

fn executable_in_memory(toolchain: &mut Toolchain, source: &Path) -> Result<File, Failure> {
    let memory = rustix::fs::memfd_create("sic", MemfdFlags::CLOEXEC);
    let mut file = File::from(memory.map_err(|error| Failure::io("run", source, &error.into()))?);
    toolchain.make(OutputKind::Exe, &mut file, Path::new("the executable"))?;
    Ok(file)
}
