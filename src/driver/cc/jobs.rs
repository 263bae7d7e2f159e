//! The jobs of a command, with the names that gcc gives their files.

use std::path::{Path, PathBuf};

use super::command::{Command, Input, Stage};
use super::language::Language;
use crate::driver::arguments::OutputKind;
use crate::driver::failure::Failure;
use crate::driver::input::is_standard_stream;
use crate::driver::link_line::{Item, LinkLine};
use crate::driver::plan::{Job, Plan, with_suffix};

/// It has a job for each source.
pub fn plan(command: &Command) -> Result<Plan<'_>, Failure> {
    if let Some(reason) = usage_error(command) {
        return Err(Failure::Usage(reason.into()));
    }
    let mut link = if command.stage == Stage::Link { command.link.clone() } else { LinkLine::default() };
    if command.links_source_directly() {
        link.items.retain(|item| !matches!(item, Item::Object(_)));
    }
    let jobs = command.sources.iter().map(|source| job(command, source)).collect();
    let mut plan = Plan::of_jobs(&command.arguments, jobs, link);
    plan.refuse_faults()?;
    if command.sources.len() > 1 {
        // A large source that started last would leave the other threads idle.
        plan.jobs.iter_mut().for_each(|job| job.priority = plan.inputs.register(job.input));
    }
    let others = command.link.files().chain(command.assembly.iter().map(|input| &*input.path));
    others.for_each(|path| _ = plan.inputs.register(path));
    Ok(plan)
}

/// The job that links the sources' objects with the other inputs. Its own program is empty, and has no runtime.
pub fn final_link(command: &Command) -> Job<'_> {
    let path = linked_path(command);
    let depfile = depfile(command, path).filter(|_| !command.sources.is_empty());
    Job { ending: Some("i"), depfile, ..Job::with_outputs(path, vec![(command.linked_kind(), path.into())]) }
}

/// What `-c` makes of `input`, unless `-o` is given.
pub fn default_object(input: &Path) -> PathBuf {
    named_after(input, ".o")
}

fn job<'a>(command: &'a Command, source: &'a Input) -> Job<'a> {
    let (input, arguments) = (&*source.path, &command.arguments);
    let named = |default: PathBuf| arguments.output.clone().unwrap_or(default);
    let writing =
        |kind, path: PathBuf| Job { depfile: depfile(command, &path), ..Job::with_outputs(input, vec![(kind, path)]) };
    let idle = Job::with_outputs(input, Vec::new());
    let job = match command.stage {
        Stage::Dependencies => {
            let depfile = arguments.deps_file.clone().or_else(|| Some(named("-".into())));
            Job { depfile, targets: vec![default_object(input)], ..idle }
        }
        Stage::Preprocess => {
            let job = writing(OutputKind::Preprocessed, named("-".into()));
            Job {
                depfile: depfile(command, &named(default_object(input))),
                targets: vec![default_object(input)],
                ..job
            }
        }
        Stage::Check => idle,
        Stage::Assembly => writing(OutputKind::Asm, named(named_after(input, ".s"))),
        Stage::Object => writing(OutputKind::Obj, named(default_object(input))),
        Stage::Link if command.links_source_directly() => writing(command.linked_kind(), linked_path(command).into()),
        Stage::Link => {
            Job { kept_for: Some(command.linked_kind()), targets: vec![linked_path(command).into()], ..idle }
        }
    };
    Job { ending: source.language.ending(), ..job }
}

fn linked_path(command: &Command) -> &Path {
    command.arguments.output.as_deref().unwrap_or(Path::new("a.out"))
}

fn depfile(command: &Command, output: &Path) -> Option<PathBuf> {
    let arguments = &command.arguments;
    let beside = || match command.sources.first() {
        Some(source) if is_standard_stream(output) || output == Path::new("/dev/null") => {
            named_after(&source.path, ".d")
        }
        _ => output.with_extension("d"),
    };
    arguments.has_depfile().then(|| arguments.deps_file.clone().unwrap_or_else(beside))
}

/// A name in the current folder.
fn named_after(input: &Path, suffix: &str) -> PathBuf {
    with_suffix(input.file_stem().unwrap_or_default(), suffix).into()
}

fn usage_error(command: &Command) -> Option<&'static str> {
    let (arguments, inputs) = (&command.arguments, || command.sources.iter().chain(&command.assembly));
    let writes_each = command.stage != Stage::Link && command.stage != Stage::Check;
    let has_header = inputs().any(|input| input.language == Language::Header);
    let has_target = !arguments.deps_target.is_empty() || !arguments.deps_quoted_target.is_empty();
    let rules = [
        (writes_each && arguments.output.is_some() && inputs().count() > 1, "with -c, -S or -E, -o takes one source"),
        (inputs().filter(|input| is_standard_stream(&input.path)).count() > 1, "standard input can be read only once"),
        (has_header && command.stage > Stage::Check, "precompiled headers are not supported"),
        (
            !arguments.has_depfile() && (has_target || arguments.deps_phony),
            "-MT, -MQ and -MP need -M, -MM, -MD or -MMD",
        ),
    ];
    rules.into_iter().find(|(is_broken, _)| *is_broken).map(|(_, reason)| reason)
}
