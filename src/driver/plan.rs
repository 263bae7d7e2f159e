//! Works out which files the command line reads and writes, and refuses one that contradicts itself.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::arguments::{Arguments, OutputKind};
use super::failure::Failure;
use super::input::{Inputs, is_standard_stream};
use crate::FileLoader;
use crate::support::source::without_dots;

/// What one command will do.
pub struct Plan<'a> {
    pub arguments: &'a Arguments,
    pub jobs: Vec<Job<'a>>,
    pub linker_inputs: Vec<&'a Path>,
    /// Without any, the one job is to link an empty program with the linker's inputs, and is named after the first.
    pub has_sources: bool,
    pub inputs: Inputs,
    pub loader: FileLoader,
}

/// One program, and what to make of it.
pub struct Job<'a> {
    pub input: &'a Path,
    /// The path `-` is standard output.
    pub outputs: Vec<(OutputKind, PathBuf)>,
    pub depfile: Option<PathBuf>,
}

impl<'a> Plan<'a> {
    pub fn new(arguments: &'a Arguments) -> Result<Plan<'a>, Failure> {
        let loader = FileLoader::new(&arguments.import_dirs);
        let (jobs, linker_inputs) = (vec![], vec![]);
        let mut plan = Plan { arguments, jobs, linker_inputs, has_sources: true, inputs: Inputs::default(), loader };
        if let Some(job) = two_argument_form(arguments) {
            plan.jobs.push(job);
            return Ok(plan);
        }
        // A lone input is the program, whatever its name, unless that plainly says otherwise.
        let is_plain =
            |path: &Path| path.extension().is_some_and(|ending| ending == "o" || ending == "a" || ending == "so");
        let is_for_linker = |path: &&Path| if arguments.files.len() > 1 { is_linkable(path) } else { is_plain(path) };
        let sources: Vec<&Path>;
        (plan.linker_inputs, sources) = arguments.files.iter().map(PathBuf::as_path).partition(is_for_linker);
        let kinds = kinds(arguments);
        if let Some(reason) = usage_error(arguments, &sources, &plan.linker_inputs, &kinds) {
            return Err(Failure::Usage(reason));
        }
        plan.has_sources = !sources.is_empty();
        let roots = if plan.has_sources { &sources[..] } else { &plan.linker_inputs[..1] };
        plan.jobs = roots.iter().map(|input| Job::new(arguments, input, &kinds)).collect();
        plan.refuse_shared_outputs()?;
        if arguments.files.len() > 1 || !plan.has_sources {
            arguments.files.iter().filter(|path| !is_standard_stream(path)).for_each(|path| plan.inputs.register(path));
        }
        Ok(plan)
    }

    /// A shared library that is made of archives alone needs nothing of them, and so would be empty.
    pub fn takes_whole_archives(&self, is_executable: bool) -> bool {
        !is_executable && !self.has_sources && !self.linker_inputs.iter().any(|path| has_ending(path, &["o"]))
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
        let depfile = arguments.deps_file.clone().or_else(|| arguments.deps.then(default_depfile));
        let outputs = kinds.iter().map(|&kind| (kind, output_path(kind))).collect();
        Job { input, outputs, depfile: depfile.filter(|_| !arguments.check) }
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
        Job { input, outputs: vec![(OutputKind::Exe, output.clone()), (OutputKind::Asm, assembly)], depfile: None }
    })
}

/// The kinds to write, each once.
fn kinds(arguments: &Arguments) -> Vec<OutputKind> {
    let short_forms = [(arguments.assembly, OutputKind::Asm), (arguments.object, OutputKind::Obj)];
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
        return Some(format!("{name} does not end in .si, .sir, .o, .a or .so; to name the output, use -o"));
    }
    let links = arguments.run || arguments.check || kinds.iter().any(|kind| kind.is_linked());
    let has_code = linker_inputs.iter().any(|path| has_ending(path, &["o", "a"]));
    let is_link = |&kind| kind == OutputKind::Exe || (kind == OutputKind::Shared && has_code);
    let is_only_link = !linker_inputs.is_empty() && !arguments.check && kinds.iter().all(is_link);
    let is_batch = sources.len() > 1;
    let has_target = !arguments.deps_target.is_empty() || !arguments.deps_quoted_target.is_empty();
    let has_depfile = arguments.deps || arguments.deps_file.is_some();
    let names_folder = |path: &PathBuf| path.as_os_str().as_bytes().ends_with(b"/");
    let rules = [
        (sources.is_empty() && !is_only_link, "no input file: name a program, or - for standard input"),
        (sources.iter().filter(|path| is_standard_stream(path)).count() > 1, "standard input can be read only once"),
        (!linker_inputs.is_empty() && !links, "files for the linker need --emit=exe or --emit=shared"),
        (arguments.output.is_some() && is_batch, "-o names one input's result; for several, use --out-dir"),
        (arguments.output.is_some() && kinds.len() > 1, "-o names one result; for several kinds, use --out-dir"),
        (arguments.output.as_ref().is_some_and(names_folder), "-o names a file; for a folder, use --out-dir"),
        (arguments.run && is_batch, "--run takes one program"),
        (arguments.run && kinds.iter().any(|&kind| kind != OutputKind::Exe), "--run goes only with --emit=exe"),
        (is_batch && (arguments.deps_file.is_some() || has_target), "-MF, -MT and -MQ take one input; use -MD alone"),
        (!has_depfile && (has_target || arguments.deps_phony), "-MT, -MQ and -MP need -MD or -MF"),
    ];
    rules.into_iter().find(|(is_broken, _)| *is_broken).map(|(_, reason)| reason.into())
}

fn with_suffix(stem: &OsStr, suffix: &str) -> OsString {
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
