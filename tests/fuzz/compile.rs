//! What the fuzz targets do with an input.

use sic::{Compiler, Emit, Error, OptLevel, Options, Source};

const LEVELS: [OptLevel; 3] = [OptLevel::O0, OptLevel::O1, OptLevel::O2];
const OUTPUTS: [Emit; 7] =
    [Emit::Executable, Emit::Object, Emit::Assembly, Emit::Wasm, Emit::Ir, Emit::Header, Emit::Ast];

/// Panics unless `text` compiles or gets diagnostics, and any IR that it prints reads back. The length chooses the
/// options, so that an input stays a file that `sic` takes.
pub fn check(name: &str, text: &[u8]) {
    let options = options_for(text);
    let emit = OUTPUTS[text.len() % OUTPUTS.len()];
    match compile(options, name, text, emit) {
        Ok(printed) if emit == Emit::Ir => {
            let mut options = Options::default();
            options.opt_level = OptLevel::O0;
            let again = compile(options, "printed.sir", &printed, Emit::Ir).expect("printed IR reads back");
            assert_eq!(String::from_utf8_lossy(&printed), String::from_utf8_lossy(&again));
        }
        // IR text has no syntax tree, and a program with an `extern` needs a linker.
        Ok(_) | Err(Error::Options(_)) => {}
        Err(Error::Program(diagnostics)) => {
            assert!(!diagnostics.is_empty());
            assert!(diagnostics.iter().all(|diagnostic| diagnostic.render(false).starts_with(name)));
        }
        Err(error) => panic!("{error}"),
    }
}

/// As [`check`]. An error may be placed in a header, or wherever `#line` says.
pub fn check_c(text: &[u8]) {
    let mut options = options_for(text);
    options.region_size = text.len().is_multiple_of(7).then_some(std::num::NonZeroU32::MIN);
    let emit = [Emit::Object, Emit::Object, Emit::Assembly, Emit::Ir, Emit::Preprocessed][text.len() % 5];
    options.c.only_preprocesses = emit == Emit::Preprocessed;
    match compile(options, "input.c", text, emit) {
        Ok(_) | Err(Error::Options(_)) => {}
        Err(Error::Program(diagnostics)) => assert!(diagnostics.iter().any(|it| it.render(false).contains("error: "))),
        Err(error) => panic!("{error}"),
    }
}

fn options_for(text: &[u8]) -> Options {
    let mut options = Options::default();
    options.opt_level = LEVELS[text.len() % LEVELS.len()];
    options.debug_info = text.len().is_multiple_of(2);
    options.verify_each = true;
    options
}

fn compile(options: Options, name: &str, text: &[u8], emit: Emit) -> Result<Vec<u8>, Error> {
    Compiler::new(options)?.compile(Source::new(name, text.to_vec()), emit)
}
