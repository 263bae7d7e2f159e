//! Works out which files the command line reads and writes, and refuses one that contradicts itself.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::arguments::{Arguments, OutputKind, source_date};
use super::failure::Failure;
use super::input::{Inputs, is_standard_stream};
use super::link_line::LinkLine;
use super::report::KeptObject;
use crate::FileLoader;
use crate::support::source::without_dots;

/// What one command will do.
pub struct Plan<'a> {
    pub arguments: &'a Arguments,
    pub jobs: Vec<Job<'a>>,
    pub link: LinkLine,
    /// What an earlier batch has made for this link.
    pub objects: Vec<KeptObject>,
    /// Without any, the one job is to link an empty program with the linker's inputs, and is named after the first.
    pub has_sources: bool,
    pub inputs: Inputs,
    pub loader: FileLoader,
}

/// One program, and what to make of it.
pub struct Job<'a> {
    pub input: &'a Path,
    /// The ending that gives its language, if that is C.
    pub ending: Option<&'static str>,
    /// The path `-` is standard output.
    pub outputs: Vec<(OutputKind, PathBuf)>,
    pub depfile: Option<PathBuf>,
    /// Those of the depfile's rule, unless options name others.
    pub targets: Vec<PathBuf>,
    /// If its object is to be kept in memory, the kind of result that this will be linked into.
    pub kept_for: Option<OutputKind>,
    /// Jobs start in falling order of this.
    pub priority: u64,
}

impl<'a> Plan<'a> {
    /// The plan of `sic`.
    pub fn new(arguments: &'a Arguments) -> Result<Plan<'a>, Failure> {
        if let Some(job) = two_argument_form(arguments) {
            return Ok(Plan::of_jobs(arguments, vec![job], LinkLine::default()));
        }
        // A lone input is the program, whatever its name, unless that plainly says otherwise.
        let is_plain =
            |path: &Path| path.extension().is_some_and(|ending| ending == "o" || ending == "a" || ending == "so");
        let is_for_linker = |path: &&Path| if arguments.files.len() > 1 { is_linkable(path) } else { is_plain(path) };
        let (linker_inputs, sources): (Vec<_>, Vec<_>) =
            arguments.files.iter().map(PathBuf::as_path).partition(is_for_linker);
        let kinds = kinds(arguments);
        if let Some(reason) = usage_error(arguments, &sources, &linker_inputs, &kinds) {
            return Err(Failure::Usage(reason));
        }
        let has_sources = !sources.is_empty();
        let roots = if has_sources { &sources[..] } else { &linker_inputs[..1] };
        let jobs = roots.iter().map(|input| Job::new(arguments, input, &kinds)).collect();
        // A shared library that is made of archives alone needs nothing of them, and so would be empty.
        let is_whole = !has_sources
            && kinds.contains(&OutputKind::Shared)
            && !linker_inputs.iter().any(|path| has_ending(path, &["o"]));
        let plan =
            Plan { has_sources, ..Plan::of_jobs(arguments, jobs, link_line(arguments, &linker_inputs, is_whole)) };
        plan.refuse_faults()?;
        if arguments.files.len() > 1 || !has_sources {
            let files = arguments.files.iter().filter(|path| !is_standard_stream(path));
            files.for_each(|path| _ = plan.inputs.register(path));
        }
        Ok(plan)
    }

    pub fn of_jobs(arguments: &'a Arguments, jobs: Vec<Job<'a>>, link: LinkLine) -> Plan<'a> {
        let (inputs, loader) = (Inputs::default(), FileLoader::new(&arguments.import_dirs));
        Plan { arguments, jobs, link, objects: Vec::new(), has_sources: true, inputs, loader }
    }

    /// Refuses what is wrong for either command, before any work is done.
    pub fn refuse_faults(&self) -> Result<(), Failure> {
        match source_date() {
            Some(Err(reason)) if self.jobs.iter().any(|job| job.ending == Some("c")) => {
                Err(Failure::Usage(reason.into()))
            }
            _ => self.refuse_shared_outputs(),
        }
    }

    fn refuse_shared_outputs(&self) -> Result<(), Failure> {
        let mut writers: FxHashMap<PathBuf, &Path> = FxHashMap::default();
        writers.extend(self.arguments.time_trace.iter().map(|path| (without_dots(path), Path::new("--time-trace"))));
        for job in &self.jobs {
            for path in job.files().filter(|path| *path != Path::new("/dev/null")) {
                if let Some(other) = writers.insert(without_dots(path), job.input) {
                    let (path, first, second) = (path.display(), other.display(), job.input.display());
                    return Err(Failure::Usage(match other == job.input {
                        true => format!("{path} would be written twice for {first}"),
                        false => format!("{first} and {second} would both write {path}"),
                    }));
                }
            }
        }
        Ok(())
    }
}

impl<'a> Job<'a> {
    pub fn with_outputs(input: &'a Path, outputs: Vec<(OutputKind, PathBuf)>) -> Job<'a> {
        let ending = ["c", "i"].into_iter().find(|ending| has_ending(input, &[ending]));
        let targets = outputs.iter().map(|(_, path)| path).filter(|path| !is_standard_stream(path)).cloned().collect();
        Job { input, ending, outputs, depfile: None, targets, kept_for: None, priority: 0 }
    }

    fn new(arguments: &Arguments, input: &'a Path, kinds: &[OutputKind]) -> Job<'a> {
        let stem = input.file_stem().filter(|_| !is_standard_stream(input)).unwrap_or(OsStr::new("stdin"));
        let default_name = |suffix: &str| {
            // `./` keeps the result of `-.si` from being taken for standard output.
            let here = Path::new(if stem == "-" { "." } else { "" });
            arguments.out_dir.as_deref().unwrap_or(here).join(with_suffix(stem, suffix))
        };
        let output_path = |kind: OutputKind| match &arguments.output {
            Some(path) => path.clone(),
            None if kind.defaults_to_stdout() && arguments.out_dir.is_none() => "-".into(),
            None => default_name(kind.suffix()),
        };
        let default_depfile = || match &arguments.output {
            Some(path) if !is_standard_stream(path) && path != Path::new("/dev/null") => path.with_extension("d"),
            _ => default_name(".d"),
        };
        let depfile = arguments.deps_file.clone().or_else(|| arguments.has_depfile().then(default_depfile));
        let job = Job::with_outputs(input, kinds.iter().map(|&kind| (kind, output_path(kind))).collect());
        // Only C has a preprocessor.
        let is_c = arguments.c.only_preprocesses && !has_ending(input, &["si", "sir"]);
        Job { ending: job.ending.or(is_c.then_some("c")), depfile: depfile.filter(|_| !arguments.check), ..job }
    }

    /// The files that it writes.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let paths = self.outputs.iter().map(|(_, path)| path).chain(&self.depfile);
        paths.map(PathBuf::as_path).filter(|path| !is_standard_stream(path))
    }
}

/// The job for `sic IN.si OUT`, which writes the executable `OUT` and `OUT.asm`, if the command has that form.
fn two_argument_form(arguments: &Arguments) -> Option<Job<'_>> {
    let [input, output] = &arguments.files[..] else { return None };
    let has_no_options = std::env::args_os().skip(1).eq([input, output].map(|path| path.as_os_str()));
    (has_no_options && is_source(input) && output.extension().is_none() && !is_standard_stream(output)).then(|| {
        let assembly = with_suffix(output.as_os_str(), OutputKind::Asm.suffix()).into();
        Job::with_outputs(input, vec![(OutputKind::Exe, output.clone()), (OutputKind::Asm, assembly)])
    })
}

fn link_line(arguments: &Arguments, files: &[&Path], takes_whole_archives: bool) -> LinkLine {
    let mut line = LinkLine { library_dirs: arguments.library_dirs.clone(), ..LinkLine::default() };
    if arguments.no_undefined {
        line.add_for_ld("--no-undefined");
    }
    if takes_whole_archives {
        line.add_for_ld("--whole-archive");
    }
    files.iter().for_each(|path| line.add_file(path));
    if takes_whole_archives {
        line.add_for_ld("--no-whole-archive");
    }
    arguments.libraries.iter().for_each(|name| line.add_library(name));
    line
}

/// The kinds to write, each once.
fn kinds(arguments: &Arguments) -> Vec<OutputKind> {
    let short_forms = [
        (arguments.assembly, OutputKind::Asm),
        (arguments.object, OutputKind::Obj),
        (arguments.preprocessed, OutputKind::Preprocessed),
    ];
    let short_forms = short_forms.into_iter().filter_map(|(is_given, kind)| is_given.then_some(kind));
    let mut kinds = Vec::new();
    for kind in arguments.emit.iter().copied().chain(short_forms) {
        if !kinds.contains(&kind) {
            kinds.push(kind);
        }
    }
    let is_only_run = arguments.run && arguments.output.is_none() && arguments.out_dir.is_none();
    if arguments.check {
        kinds.clear();
    } else if kinds.is_empty() && !is_only_run {
        kinds.push(OutputKind::Exe);
    }
    kinds
}

/// Why the options cannot be used together, if they cannot.
fn usage_error(
    arguments: &Arguments,
    sources: &[&Path],
    linker_inputs: &[&Path],
    kinds: &[OutputKind],
) -> Option<String> {
    if let Some(unknown) = sources.iter().find(|path| arguments.files.len() > 1 && !is_source(path)) {
        let name = unknown.display();
        return Some(format!("{name} does not end in .si, .sir, .c, .i, .o, .a or .so; to name the output, use -o"));
    }
    let links = arguments.run || arguments.check || kinds.iter().any(|kind| kind.is_linked());
    let has_code = linker_inputs.iter().any(|path| has_ending(path, &["o", "a"]));
    let is_link = |&kind| kind == OutputKind::Exe || (kind == OutputKind::Shared && has_code);
    let is_only_link = !linker_inputs.is_empty() && !arguments.check && kinds.iter().all(is_link);
    let is_batch = sources.len() > 1;
    let has_target = !arguments.deps_target.is_empty() || !arguments.deps_quoted_target.is_empty();
    let names_folder = |path: &PathBuf| path.as_os_str().as_bytes().ends_with(b"/");
    let rules = [
        (sources.is_empty() && !is_only_link, "no input file: name a program, or - for standard input"),
        (sources.iter().filter(|path| is_standard_stream(path)).count() > 1, "standard input can be read only once"),
        (!linker_inputs.is_empty() && !links, "files for the linker need --emit=exe or --emit=shared"),
        (arguments.output.is_some() && is_batch, "-o names one input's result; for several, use --out-dir"),
        (arguments.output.is_some() && kinds.len() > 1, "-o names one result; for several kinds, use --out-dir"),
        (arguments.output.as_ref().is_some_and(names_folder), "-o names a file; for a folder, use --out-dir"),
        (arguments.c.only_preprocesses && (kinds.len() != 1 || arguments.run), "-E goes with no other kind of output"),
        (arguments.run && is_batch, "--run takes one program"),
        (arguments.run && kinds.iter().any(|&kind| kind != OutputKind::Exe), "--run goes only with --emit=exe"),
        (is_batch && (arguments.deps_file.is_some() || has_target), "-MF, -MT and -MQ take one input; use -MD alone"),
        (!arguments.has_depfile() && (has_target || arguments.deps_phony), "-MT, -MQ and -MP need -MD or -MF"),
    ];
    rules.into_iter().find(|(is_broken, _)| *is_broken).map(|(_, reason)| reason.into())
}

pub fn with_suffix(stem: &OsStr, suffix: &str) -> OsString {
    [stem, OsStr::new(suffix)].into_iter().collect()
}

fn is_source(path: &Path) -> bool {
    is_standard_stream(path) || has_ending(path, &["si", "sir", "c", "i"])
}

fn is_linkable(path: &Path) -> bool {
    has_ending(path, &["o", "a"]) || has_ending(without_version(path), &["so"])
}

fn has_ending(path: &Path, endings: &[&str]) -> bool {
    path.extension().is_some_and(|found| endings.iter().any(|ending| found.eq_ignore_ascii_case(ending)))
}

/// `libx.so` for `libx.so.1.2b`.
fn without_version(mut path: &Path) -> &Path {
    while path.extension().is_some_and(|part| matches!(part.as_bytes(), [b'0'..=b'9', ..])) {
        path = Path::new(path.file_stem().unwrap_or_default());
    }
    path
}
