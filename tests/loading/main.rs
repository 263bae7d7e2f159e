//! Programs that are loaded into the process.
#![expect(unsafe_code, reason = "loading is unsafe, and the tests call libc")]

#[path = "../common/mod.rs"]
mod common;

mod c;
mod calls;
mod externs;
mod process;
mod traps;

use std::io::ErrorKind;
use std::path::Path;

use sic::load::{CallError, Library, Value};
use sic::{Compiler, Error, OptLevel, Options, Source};

const LEVELS: [OptLevel; 3] = [OptLevel::O0, OptLevel::O1, OptLevel::O2];

fn options(level: OptLevel) -> Options {
    let mut options = Options::default();
    options.opt_level = level;
    options
}

fn try_load(compiler: &mut Compiler, text: &str, symbols: &[(&str, *const ())]) -> Result<Library, Error> {
    let mut no_imports = |_: &Path, _: &Path| Err(ErrorKind::NotFound.into());
    let mut program = compiler.open(Source::new("model.si", text.to_owned()), &mut no_imports)?;
    // SAFETY: each test declares its `extern` functions truly.
    unsafe { program.load(symbols) }
}

fn load(level: OptLevel, text: &str, symbols: &[(&str, *const ())]) -> Library {
    try_load(&mut Compiler::new(options(level)).unwrap(), text, symbols).unwrap_or_else(|error| panic!("{error}"))
}

fn call<const N: usize>(library: &Library, name: &str, mut arguments: [Value; N]) -> Result<Value<'static>, CallError> {
    library.function(name).unwrap().call(&mut arguments)
}

/// The text of the error that a call gives.
#[track_caller]
fn failure<const N: usize>(library: &Library, name: &str, arguments: [Value; N]) -> String {
    call(library, name, arguments).unwrap_err().to_string()
}
