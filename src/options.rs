//! What to compile to, and how.

use std::num::NonZeroU32;
use std::path::PathBuf;

/// How hard to optimise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum OptLevel {
    /// No passes.
    O0,
    /// Folding and removal of dead code, at full compile speed.
    #[default]
    O1,
    /// The SSA optimiser and the global register allocator.
    O2,
}

/// The processors that native code is for. It gives the same results on each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Processor {
    /// `Native` for code that is loaded into this process, and `X86_64V2` for all that is written out.
    #[default]
    Automatic,
    /// Any that has SSE4.2 and `popcnt`.
    X86_64V2,
    /// Any that also has AVX2, BMI1, BMI2 and `lzcnt`.
    X86_64V3,
    /// `X86_64V3` if this processor is one, and otherwise `X86_64V2`.
    Native,
}

/// A kind of output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Emit {
    /// A static x86-64 Linux executable. The program must have a `main` and no `extern`. One of C is linked with
    /// the system's libc and libm instead.
    Executable,
    /// NASM text: of the executable if the program could be one, otherwise of the object.
    Assembly,
    /// An ELF object, to link into another program.
    Object,
    /// That object in an archive.
    StaticLibrary,
    /// A C header for the exported functions.
    Header,
    /// Rust `extern` declarations for the exported functions.
    RustDeclarations,
    /// A WebAssembly module.
    Wasm,
    /// That module as text.
    Wat,
    /// The optimised IR as text: a debugging aid, not a stored format.
    Ir,
    /// The syntax tree of the root file, as text for people.
    Ast,
    /// The tokens of the root file, as text for people.
    Tokens,
    /// A shared library. The system's libc and libm are read, for the versions of their functions. Any other `extern`
    /// function is left to the host.
    SharedLibrary,
    /// C after its preprocessor. It needs [`COptions::only_preprocesses`].
    #[doc(hidden)]
    Preprocessed,
    /// An object to link into an executable, with the runtime of one.
    #[doc(hidden)]
    ExecutableObject,
    /// NASM text of that object.
    #[doc(hidden)]
    ExecutableObjectAssembly,
    /// NASM text of the `Object`, even if the program could be an executable.
    #[doc(hidden)]
    ObjectAssembly,
}

/// The settings of a [`Compiler`](crate::Compiler). Start from `Options::default()` and assign fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The level, which chooses the passes.
    pub opt_level: OptLevel,
    /// Which instructions `-O2` may use. WebAssembly ignores it.
    pub processor: Processor,
    /// Run exactly these passes, in this order, instead of the level's.
    pub passes: Option<Vec<String>>,
    /// Passes to leave out.
    pub disabled_passes: Vec<String>,
    /// The largest callee to inline, in IR instructions, if not the default.
    pub inline_threshold: Option<u32>,
    /// Verify the IR before the first pass and after each.
    pub verify_each: bool,
    /// Passes, or `all`, before which to add the IR to [`Program::take_dumps`](crate::Program::take_dumps).
    pub dump_before: Vec<String>,
    /// Passes, or `all`, after which to do so.
    pub dump_after: Vec<String>,
    /// Dump only the function of this name.
    pub dump_function: Option<String>,
    /// Write DWARF line tables.
    pub debug_info: bool,
    /// Pairs of an old prefix and a new one, for the paths in debug information. The last that matches counts.
    pub file_prefix_map: Vec<(PathBuf, PathBuf)>,
    /// The most threads to use, the caller's included. The default is 1. Output never depends on it.
    pub threads: usize,
    /// Measure each phase, for [`Program::take_timings`](crate::Program::take_timings).
    pub timings: bool,
    /// What only C needs.
    pub c: COptions,
    /// Let the commonest statements skip the parser. Output never depends on it: it is for the test that shows so.
    #[doc(hidden)]
    pub direct_path: bool,
    /// How long the regions of a long function are, if not the default. Tests make them tiny, so as to cut everywhere.
    #[doc(hidden)]
    pub region_size: Option<NonZeroU32>,
}

/// How to read C. Start from `COptions::default()` and assign fields.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct COptions {
    /// Macros to define, in order, each as `-D` takes it: `NAME`, `NAME=VALUE` or `NAME(PARAMETERS)=VALUE`. One that
    /// starts with `-`, as in `-NAME`, is undefined instead.
    pub defines: Vec<String>,
    /// As with `-iquote`.
    #[doc(hidden)]
    pub quote_dirs: Vec<PathBuf>,
    /// As with `-isystem`.
    #[doc(hidden)]
    pub system_dirs: Vec<PathBuf>,
    /// As with `-idirafter`.
    #[doc(hidden)]
    pub last_dirs: Vec<PathBuf>,
    /// As with `-include`.
    #[doc(hidden)]
    pub first_includes: Vec<PathBuf>,
    #[doc(hidden)]
    pub skips_system_headers: bool,
    #[doc(hidden)]
    pub skips_embedded_headers: bool,
    /// The year of the standard, if it is not 2017.
    #[doc(hidden)]
    pub standard: Option<u16>,
    /// As with `-std=c17` rather than `-std=gnu17`.
    #[doc(hidden)]
    pub is_strict: bool,
    /// As with `-fvisibility=hidden`.
    #[doc(hidden)]
    pub hides_symbols: bool,
    /// Whether the library's functions are always called, as with `-fno-builtin`.
    #[doc(hidden)]
    pub keeps_library_calls: bool,
    /// What `__DATE__` and `__TIME__` show, in seconds since 1970, if not the present.
    #[doc(hidden)]
    pub time: Option<u64>,
    /// The program can then only be written as [`Emit::Preprocessed`].
    #[doc(hidden)]
    pub only_preprocesses: bool,
    /// As with `-P`.
    #[doc(hidden)]
    pub omits_line_marks: bool,
    /// As with `-dM`.
    #[doc(hidden)]
    pub lists_macros: bool,
}

impl COptions {
    /// Where the system's headers are, in the order of the search.
    pub(crate) const STANDARD_DIRS: [&str; 3] = ["/usr/local/include", "/usr/include/x86_64-linux-gnu", "/usr/include"];
}

impl Default for Options {
    fn default() -> Self {
        Options {
            opt_level: OptLevel::default(),
            processor: Processor::default(),
            passes: None,
            disabled_passes: Vec::new(),
            inline_threshold: None,
            verify_each: false,
            dump_before: Vec::new(),
            dump_after: Vec::new(),
            dump_function: None,
            debug_info: false,
            file_prefix_map: Vec::new(),
            threads: 1,
            timings: false,
            c: COptions::default(),
            direct_path: true,
            region_size: None,
        }
    }
}
