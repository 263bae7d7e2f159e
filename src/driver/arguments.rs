//! The options, from which `--help`, the completions and the man page are generated.

use std::ffi::OsString;
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;

use clap::{CommandFactory, FromArgMatches, Parser, ValueEnum, ValueHint};

use crate::{COptions, OptLevel, Options, Processor};

const USAGE: &str = "sic [OPTIONS] FILE...\n       sic IN.si OUT          (writes the executable OUT, and OUT.asm)";

const AFTER_HELP: &str = "@FILE reads more arguments from FILE.\n\
    Exit status: 0 success; 1 an invalid program, or a file that could not be read or written; 2 usage.";

/// A very fast compiler for Si and C
#[derive(Parser, Default)]
#[command(name = "sic", version, override_usage = USAGE, after_help = AFTER_HELP)]
#[command(args_override_self = true, arg_required_else_help = true)]
pub struct Arguments {
    /// Programs (.si, .sir, .c, .i, or - for standard input), and files for the linker (.o, .a, .so, .so.N)
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,

    /// Where one input's result goes; - is standard output
    #[arg(short, long, value_name = "PATH", conflicts_with = "out_dir", help_heading = "Output")]
    pub output: Option<PathBuf>,
    /// The folder for the results
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, help_heading = "Output")]
    pub out_dir: Option<PathBuf>,
    /// What to write, from one compile [default: exe]
    #[arg(long, value_name = "KIND,...", value_delimiter = ',', help_heading = "Output")]
    pub emit: Vec<OutputKind>,
    /// The same as --emit=asm
    #[arg(short = 'S', help_heading = "Output")]
    pub assembly: bool,
    /// The same as --emit=obj
    #[arg(short = 'c', help_heading = "Output")]
    pub object: bool,
    /// The same as --emit=preprocessed
    #[arg(short = 'E', help_heading = "Output")]
    pub preprocessed: bool,
    /// Report errors, and write nothing
    #[arg(long, conflicts_with = "run", help_heading = "Output")]
    pub check: bool,
    /// Compile and run, passing on standard input, output and the exit status
    #[arg(long, help_heading = "Output")]
    pub run: bool,
    /// What makes the machine code
    #[arg(long, value_name = "NAME", default_value = "builtin", help_heading = "Output")]
    pub assembler: Assembler,
    /// What links a shared library, or an executable that calls one [default: builtin, unless $CC is set or needed]
    #[arg(long, value_name = "NAME", help_heading = "Output")]
    pub linker: Option<Linker>,
    /// Refuse a shared library that would leave an extern function to its host
    #[arg(long, help_heading = "Output")]
    pub no_undefined: bool,
    /// Write DWARF line tables
    #[arg(short = 'g', help_heading = "Output")]
    pub debug_info: bool,
    /// Rewrite the paths in line tables (also -ffile-prefix-map=OLD=NEW)
    #[arg(long, value_name = "OLD=NEW", value_parser = prefix_pair, help_heading = "Output")]
    pub file_prefix_map: Vec<(PathBuf, PathBuf)>,
    /// Search DIR for imports and headers
    #[arg(short = 'I', value_name = "DIR", value_hint = ValueHint::DirPath, help_heading = "Output")]
    pub import_dirs: Vec<PathBuf>,
    /// Link a library, for extern functions
    #[arg(short = 'l', value_name = "NAME", help_heading = "Output")]
    pub libraries: Vec<String>,
    /// Search DIR for libraries
    #[arg(short = 'L', value_name = "DIR", value_hint = ValueHint::DirPath, help_heading = "Output")]
    pub library_dirs: Vec<PathBuf>,

    /// Define a macro, as 1 unless a value is given
    #[arg(short = 'D', value_name = "NAME[=VALUE]", value_hint = ValueHint::Other, help_heading = "C")]
    define: Vec<String>,
    /// Undefine a macro
    #[arg(short = 'U', value_name = "NAME", value_hint = ValueHint::Other, help_heading = "C")]
    undefine: Vec<String>,
    /// It has those two in their order, and all that `sic-cc` can set besides.
    #[arg(skip)]
    pub c: COptions,

    /// The level: 0, 1 or 2
    #[arg(short = 'O', long, value_name = "N", default_value = "1", value_parser = level)]
    #[arg(allow_negative_numbers = true, help_heading = "Optimiser")]
    pub opt: OptLevel,
    /// The processors that -O2 may write code for (also -march=NAME)
    #[arg(long, value_name = "NAME", default_value = "x86-64-v2", help_heading = "Optimiser")]
    pub march: Architecture,
    /// Run exactly these passes, in this order
    #[arg(long, value_name = "PASS,...", value_delimiter = ',', help_heading = "Optimiser")]
    passes: Option<Vec<String>>,
    /// Leave these passes out
    #[arg(long, value_name = "PASS,...", value_delimiter = ',', help_heading = "Optimiser")]
    disable_pass: Vec<String>,
    /// List each pass, its lowest level and what it does
    #[arg(long, help_heading = "Optimiser")]
    pub list_passes: bool,
    /// Verify the IR before the first pass and after each
    #[arg(long, help_heading = "Optimiser")]
    verify_each: bool,
    #[arg(long, hide = true)]
    region_size: Option<NonZeroU32>,
    /// Print the IR to standard error before this pass
    #[arg(long, value_name = "PASS|all", value_delimiter = ',', help_heading = "Optimiser")]
    dump_before: Vec<String>,
    /// Print the IR to standard error after this pass
    #[arg(long, value_name = "PASS|all", value_delimiter = ',', help_heading = "Optimiser")]
    dump_after: Vec<String>,
    /// Print only this function
    #[arg(long, value_name = "NAME", help_heading = "Optimiser")]
    pub dump_fn: Option<String>,
    /// The largest callee to inline, in IR instructions
    #[arg(long, value_name = "N", help_heading = "Optimiser")]
    inline_threshold: Option<u32>,

    /// Print the time of each phase and pass to standard error
    #[arg(long, value_name = "FORMAT", num_args = 0..=1, require_equals = true, default_missing_value = "text")]
    #[arg(help_heading = "Measuring")]
    pub time_passes: Option<TimeFormat>,
    /// Write Chrome trace events, with a track for each thread
    #[arg(long, value_name = "FILE", help_heading = "Measuring")]
    pub time_trace: Option<PathBuf>,
    /// Threads, across files and within one [default: the cores, or the jobserver's tokens]
    #[arg(short, long, value_name = "N", value_parser = thread_count, help_heading = "Measuring")]
    pub jobs: Option<NonZeroUsize>,

    /// Write a depfile beside the output (also -MD)
    #[arg(long, help_heading = "Build systems")]
    pub deps: bool,
    /// The same, without the system's headers (also -MMD)
    #[arg(long, help_heading = "Build systems")]
    pub own_deps: bool,
    /// Write the depfile to FILE (also -MF)
    #[arg(long, value_name = "FILE", help_heading = "Build systems")]
    pub deps_file: Option<PathBuf>,
    /// The depfile's target, written as given (also -MT)
    #[arg(long, value_name = "TARGET", value_hint = ValueHint::Other, help_heading = "Build systems")]
    pub deps_target: Vec<PathBuf>,
    /// The depfile's target, escaped for Make (also -MQ)
    #[arg(long, value_name = "TARGET", help_heading = "Build systems")]
    pub deps_quoted_target: Vec<PathBuf>,
    /// Add an empty rule for each import (also -MP)
    #[arg(long, help_heading = "Build systems")]
    pub deps_phony: bool,
    /// Leave an output alone if it would not change, for Ninja's restat
    #[arg(long, help_heading = "Build systems")]
    pub keep_unchanged: bool,
    /// How to print errors
    #[arg(long, value_name = "FORMAT", default_value = "human", help_heading = "Build systems")]
    pub error_format: ErrorFormat,

    /// Print a completion script
    #[arg(long, value_name = "SHELL")]
    pub completions: Option<clap_complete::Shell>,
    /// Print the man page
    #[arg(long)]
    pub man: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum OutputKind {
    Exe,
    Asm,
    Obj,
    Staticlib,
    Shared,
    Header,
    Wasm,
    Wat,
    Ir,
    Ast,
    Tokens,
    Preprocessed,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Architecture {
    #[default]
    #[value(name = "x86-64-v2")]
    V2,
    #[value(name = "x86-64-v3")]
    V3,
    #[value(name = "x86-64-v4")]
    V4,
    Native,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Assembler {
    #[default]
    Builtin,
    Nasm,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Linker {
    Builtin,
    Cc,
    /// The builtin one where it serves, even if `$CC` is set.
    #[value(skip)]
    Either,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum TimeFormat {
    Text,
    Json,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum ErrorFormat {
    #[default]
    Human,
    Short,
    Json,
}

impl Arguments {
    pub fn from_words(words: Vec<OsString>) -> Result<Arguments, clap::Error> {
        let matches = Arguments::command().try_get_matches_from(words)?;
        let mut arguments = Arguments::from_arg_matches(&matches)?;
        let positions = |id| matches.indices_of(id).into_iter().flatten();
        let undefined = positions("undefine").zip(arguments.undefine.iter().map(|name| format!("-{name}")));
        let mut macros: Vec<_> = positions("define").zip(arguments.define.iter().cloned()).chain(undefined).collect();
        macros.sort();
        arguments.c.defines = macros.into_iter().map(|(_, text)| text).collect();
        arguments.c.only_preprocesses = arguments.preprocessed || arguments.emit.contains(&OutputKind::Preprocessed);
        Ok(arguments)
    }

    pub fn has_depfile(&self) -> bool {
        self.deps || self.own_deps || self.deps_file.is_some()
    }

    pub fn options(&self) -> Options {
        Options {
            opt_level: self.opt,
            processor: match self.march {
                Architecture::V2 => Processor::X86_64V2,
                Architecture::V3 | Architecture::V4 => Processor::X86_64V3,
                Architecture::Native => Processor::Native,
            },
            // `--passes=` asks for none.
            passes: self.passes.as_ref().map(|names| names.iter().filter(|name| !name.is_empty()).cloned().collect()),
            disabled_passes: self.disable_pass.clone(),
            inline_threshold: self.inline_threshold,
            region_size: self.region_size,
            verify_each: self.verify_each,
            dump_before: self.dump_before.clone(),
            dump_after: self.dump_after.clone(),
            dump_function: self.dump_fn.clone(),
            debug_info: self.debug_info,
            file_prefix_map: self.file_prefix_map.clone(),
            timings: self.time_passes.is_some() || self.time_trace.is_some(),
            c: COptions { time: source_date().and_then(Result::ok), ..self.c.clone() },
            ..Options::default()
        }
    }
}

impl OutputKind {
    /// What follows the stem in a default file name.
    pub fn suffix(self) -> &'static str {
        match self {
            OutputKind::Exe => "",
            OutputKind::Asm => ".asm",
            OutputKind::Obj => ".o",
            OutputKind::Staticlib => ".a",
            OutputKind::Shared => ".so",
            OutputKind::Header => ".h",
            OutputKind::Wasm => ".wasm",
            OutputKind::Wat => ".wat",
            OutputKind::Ir => ".sir",
            OutputKind::Ast => ".ast",
            OutputKind::Tokens => ".tokens",
            OutputKind::Preprocessed => ".i",
        }
    }

    /// Whether it is fully linked, so that it takes files for the linker and may be executed.
    pub fn is_linked(self) -> bool {
        matches!(self, OutputKind::Exe | OutputKind::Shared)
    }

    /// Whether it goes to standard output unless `-o` or `--out-dir` is given.
    pub fn defaults_to_stdout(self) -> bool {
        matches!(self, OutputKind::Ir | OutputKind::Ast | OutputKind::Tokens | OutputKind::Preprocessed)
    }
}

/// The time that reproducible builds ask for, if any.
pub fn source_date() -> Option<Result<u64, &'static str>> {
    const END_OF_YEAR_9999: u64 = 253_402_300_799;
    let text = std::env::var_os("SOURCE_DATE_EPOCH").filter(|text| !text.is_empty())?;
    let seconds = text.to_str().and_then(|text| text.parse().ok()).filter(|&seconds| seconds <= END_OF_YEAR_9999);
    Some(seconds.ok_or("SOURCE_DATE_EPOCH must be a number of seconds since 1970"))
}

fn level(text: &str) -> Result<OptLevel, String> {
    match text {
        "0" => Ok(OptLevel::O0),
        "1" => Ok(OptLevel::O1),
        "2" => Ok(OptLevel::O2),
        _ => Err(format!("unknown optimizer level: {text}")),
    }
}

fn thread_count(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse().map_err(|_| "expected a number of threads, at least 1")
}

/// Splits at the last `=`, as gcc does.
fn prefix_pair(text: &str) -> Result<(PathBuf, PathBuf), &'static str> {
    text.rsplit_once('=').map(|(old, new)| (old.into(), new.into())).ok_or("expected OLD=NEW")
}
