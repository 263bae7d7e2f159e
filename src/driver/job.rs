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
use super::report::{KeptObject, Report};
use super::tools::Toolchain;
use crate::support::file_loader::with_canonical_identity;
use crate::support::threads::Threads;
use crate::{Compiler, Emit, Loader, Program, Source};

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
    let source = report.stopwatch.time("read", || read(plan, job))?;
    let mut permits = threads.permits_for(&source);
    compiler.set_threads(1 + permits.len());
    let mut program = compiler.open(source, &mut PlanLoader(plan))?;
    // Its headers may hold most of the code, and other jobs may have ended meanwhile.
    threads.add_permits(&mut permits, program.own_bytes());
    program.set_threads(1 + permits.len());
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

fn read(plan: &Plan, job: &Job) -> Result<Source, Failure> {
    let source = if plan.has_sources { plan.inputs.read_root(job.input)? } else { Source::new(job.input, "") };
    Ok(match job.ending {
        Some(ending) => source.with_ending(ending),
        None if is_standard_stream(job.input) => source,
        None => with_canonical_identity(source),
    })
}

fn write_outputs(plan: &Plan, job: &Job, program: &mut Program, report: &mut Report) -> Result<(), Failure> {
    if plan.arguments.check {
        return Ok(program.check()?);
    }
    if let Some(kind) = job.kept_for {
        report.object = Some(keep_object(plan, job, kind, program)?);
        return Ok(());
    }
    if job.outputs.is_empty() && plan.arguments.c.only_preprocesses {
        // Only the depfile is wanted, but a missing header is still an error.
        program.write(Emit::Preprocessed, &mut io::sink())?;
    }
    job.files().try_for_each(|path| plan.inputs.refuse_overwrite(path))?;
    let mut toolchain = Toolchain::new(plan, program, &mut report.stopwatch, &mut report.warnings);
    let mut finished = Vec::new();
    // A batch's standard output must come in input order.
    let is_buffered = |path: &Path| is_standard_stream(path) && plan.jobs.len() > 1;
    for (kind, path) in &job.outputs {
        let mut output = Output::new(path, kind.is_linked());
        let name = output.name();
        toolchain.make(*kind, if is_buffered(path) { &mut report.stdout } else { &mut output }, name)?;
        finished.push(output);
    }
    let executable = if plan.arguments.run { Some(executable_in_memory(&mut toolchain, job.input)?) } else { None };
    if let Some(path) = &job.depfile {
        let mut output = Output::new(path, false);
        let (text, name) = (depfile::text(plan, job, program)?, output.name());
        let writer: &mut dyn Write = if is_buffered(path) { &mut report.stdout } else { &mut output };
        writer.write_all(&text).map_err(|error| Failure::io("write", name, &error))?;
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

fn keep_object(plan: &Plan, job: &Job, linked: OutputKind, program: &mut Program) -> Result<KeptObject, Failure> {
    // Si's would each bring an executable's runtime.
    let emit = if linked == OutputKind::Exe && program.is_c() { Emit::ExecutableObject } else { Emit::Object };
    let mut bytes = Vec::new();
    program.expect_foreign_code();
    program.write(emit, &mut bytes)?;
    let rule = if plan.arguments.has_depfile() { depfile::text(plan, job, program)? } else { Vec::new() };
    Ok(KeptObject { source: job.input.display().to_string(), bytes, rule })
}

fn executable_in_memory(toolchain: &mut Toolchain, source: &Path) -> Result<File, Failure> {
    let memory = rustix::fs::memfd_create("sic", MemfdFlags::CLOEXEC);
    let mut file = File::from(memory.map_err(|error| Failure::io("run", source, &error.into()))?);
    toolchain.make(OutputKind::Exe, &mut file, Path::new("the executable"))?;
    Ok(file)
}
