//! Compiling Si from a Cargo build script.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use tempfile::NamedTempFile;

use crate::link::archive;
use crate::support::threads::{self, Threads};
use crate::{Compiler, Emit, Error, FileLoader, OptLevel, Options, Processor};

/// Compiles Si into a Rust crate, from its `build.rs`.
///
/// ```no_run
/// sic::Build::new().file("model.si").compile("model");
/// ```
///
/// The crate then declares the `pub` functions with `include!(concat!(env!("OUT_DIR"), "/model.rs"));`.
#[derive(Clone, Debug, Default)]
pub struct Build {
    files: Vec<PathBuf>,
    import_dirs: Vec<PathBuf>,
    opt_level: Option<OptLevel>,
    processor: Option<Processor>,
    debug: Option<bool>,
    out_dir: Option<PathBuf>,
}

impl Build {
    /// A build with no files, which takes its settings from Cargo's environment.
    pub fn new() -> Self {
        Build::default()
    }

    /// Adds a program. Each has a name space of its own; the files that it imports need no mention.
    pub fn file(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.files.push(path.as_ref().into());
        self
    }

    /// Adds a folder to search for imports, as `-I` does.
    pub fn include(&mut self, folder: impl AsRef<Path>) -> &mut Self {
        self.import_dirs.push(folder.as_ref().into());
        self
    }

    /// Overrides `OPT_LEVEL`, where `0` and `1` mean those levels and any other value means [`OptLevel::O2`].
    pub fn opt_level(&mut self, level: OptLevel) -> &mut Self {
        self.opt_level = Some(level);
        self
    }

    /// Overrides `CARGO_CFG_TARGET_FEATURE`, which means [`Processor::X86_64V3`] if the crate itself may use all of
    /// that, as under `-C target-cpu=x86-64-v3`.
    pub fn processor(&mut self, processor: Processor) -> &mut Self {
        self.processor = Some(processor);
        self
    }

    /// Overrides `DEBUG`, which says whether to write line tables.
    pub fn debug(&mut self, debug: bool) -> &mut Self {
        self.debug = Some(debug);
        self
    }

    /// Overrides `OUT_DIR`.
    pub fn out_dir(&mut self, folder: impl AsRef<Path>) -> &mut Self {
        self.out_dir = Some(folder.as_ref().into());
        self
    }

    /// As [`try_compile`](Build::try_compile), but fails the build script on an error.
    ///
    /// # Panics
    /// With the diagnostics, which Cargo shows.
    #[track_caller]
    pub fn compile(&self, name: &str) {
        match self.try_compile(name) {
            Ok(()) => {}
            Err(Error::Program(diagnostics)) => {
                let text: String = diagnostics.iter().map(|diagnostic| diagnostic.render(false)).collect();
                panic!("sic cannot compile `{name}`:\n{text}")
            }
            Err(error) => panic!("sic cannot compile `{name}`: {error}"),
        }
    }

    /// Writes `libNAME.a` and the declarations `NAME.rs`, and prints the lines that tell Cargo to link the archive
    /// and to watch every file read from outside `OUT_DIR`. The archive holds all the programs, so they may call each
    /// other. The second is also written alone, to `libNAME-2.a`, and so on.
    ///
    /// # Errors
    /// If a program is invalid, a file cannot be read or written, or `TARGET` is not x86-64 Linux.
    pub fn try_compile(&self, name: &str) -> Result<(), Error> {
        let out_dir = self.out_dir.clone().or_else(|| env::var_os("OUT_DIR").map(PathBuf::from));
        let out_dir =
            out_dir.ok_or_else(|| options_error("OUT_DIR is not set: outside a build script, call `out_dir`"))?;
        self.check_request(name)?;
        let jobserver = threads::inherited_jobserver();
        let limit = env::var("NUM_JOBS").ok().filter(|_| jobserver.is_none()).and_then(|jobs| jobs.parse().ok());
        let threads = Threads::new(limit, jobserver);
        let mut compiler = Compiler::new(self.options())?;
        fs::create_dir_all(&out_dir).map_err(|error| io_error("make", &out_dir, error))?;

        let mut directives = format!("cargo::rustc-link-search=native={}\n", path_for_cargo(&out_dir)?);
        directives += &format!("cargo::rustc-link-lib=static={name}\n");
        let (mut archives, mut declarations) = (vec![Vec::new(); self.files.len()], Vec::new());
        for (path, archive) in self.files.iter().zip(&mut archives) {
            let source = FileLoader::read(path).map_err(|error| io_error("read", path, error))?;
            let permits = threads.permits_for(&source);
            compiler.set_threads(1 + permits.len());
            let mut program = compiler.open(source, &mut FileLoader::new(&self.import_dirs))?;
            program.write(Emit::StaticLibrary, archive)?;
            program.write(Emit::RustDeclarations, &mut declarations)?;
            for file in program.files().filter(|file| !is_generated(file)) {
                directives += &format!("cargo::rerun-if-changed={}\n", path_for_cargo(file)?);
            }
        }
        write_atomically(&out_dir, &format!("lib{name}.a"), |file| archive::merge(&archives, file))?;
        for (index, archive) in archives.iter().enumerate().skip(1) {
            write_atomically(&out_dir, &format!("lib{name}-{}.a", index + 1), |file| file.write_all(archive))?;
        }
        // What includes the declarations need not be rebuilt for a change to a body.
        let declarations_name = format!("{name}.rs");
        if !fs::read(out_dir.join(&declarations_name)).is_ok_and(|old| old == declarations) {
            write_atomically(&out_dir, &declarations_name, |file| file.write_all(&declarations))?;
        }
        Ok(io::stdout().write_all(directives.as_bytes())?)
    }

    fn check_request(&self, name: &str) -> Result<(), Error> {
        let is_supported = |target: &str| {
            target.starts_with("x86_64-") && (target.ends_with("-linux-gnu") || target.ends_with("-linux-musl"))
        };
        if let Some(target) = env::var("TARGET").ok().filter(|target| !is_supported(target)) {
            return Err(options_error(format!(
                "the target {target} is not supported: sic writes code for x86-64 Linux"
            )));
        }
        if name.is_empty() || !name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-".contains(letter)) {
            return Err(options_error(format!("{name:?} is no name for a library: use letters, digits, `_` and `-`")));
        }
        if self.files.is_empty() {
            return Err(options_error("there is nothing to compile: call `file`"));
        }
        Ok(())
    }

    fn options(&self) -> Options {
        let cargo_level = || match env::var("OPT_LEVEL").as_deref() {
            Ok("0") => OptLevel::O0,
            Ok("1") | Err(_) => OptLevel::O1,
            Ok(_) => OptLevel::O2,
        };
        let cargo_processor = || {
            let features = env::var("CARGO_CFG_TARGET_FEATURE").unwrap_or_default();
            let has = |wanted| features.split(',').any(|feature| feature == wanted);
            if ["avx2", "bmi1", "bmi2", "lzcnt"].into_iter().all(has) {
                Processor::X86_64V3
            } else {
                Processor::X86_64V2
            }
        };
        let cargo_debug = || env::var("DEBUG").is_ok_and(|debug| !["", "false", "0", "none"].contains(&debug.as_str()));
        Options {
            opt_level: self.opt_level.unwrap_or_else(cargo_level),
            processor: self.processor.unwrap_or_else(cargo_processor),
            debug_info: self.debug.unwrap_or_else(cargo_debug),
            ..Options::default()
        }
    }
}

/// Whether `file` lies in Cargo's `OUT_DIR`, so that the script made it. Such a file is newer than the start of the
/// run, and watching it would rerun the script every time. A folder given to `out_dir` may hold real sources.
fn is_generated(file: &Path) -> bool {
    let out_dir = env::var_os("OUT_DIR").and_then(|folder| fs::canonicalize(folder).ok());
    out_dir.is_some_and(|folder| fs::canonicalize(file).is_ok_and(|file| file.starts_with(folder)))
}

/// Writes a temporary file and renames it, so that a failure leaves no partial output.
fn write_atomically(
    folder: &Path,
    name: &str,
    write: impl FnOnce(&mut fs::File) -> io::Result<()>,
) -> Result<(), Error> {
    let path = folder.join(name);
    let write_and_rename = || {
        let mut file: NamedTempFile = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
        write(file.as_file_mut())?;
        file.persist(&path).map(drop).map_err(|failure| failure.error)
    };
    write_and_rename().map_err(|error| io_error("write", &path, error))
}

/// `path` as text for a directive. Cargo reads a line of UTF-8 at a time, and has no escapes.
fn path_for_cargo(path: &Path) -> Result<&str, Error> {
    let text = path.to_str().filter(|text| !text.contains('\n'));
    text.ok_or_else(|| options_error(format!("Cargo cannot be told of the path {path:?}")))
}

fn options_error(reason: impl Into<String>) -> Error {
    Error::Options(reason.into())
}

fn io_error(verb: &str, path: &Path, error: io::Error) -> Error {
    Error::Io(io::Error::new(error.kind(), format!("cannot {verb} {}: {error}", path.display())))
}
