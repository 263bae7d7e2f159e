//! What an input is, by `-x` or by its ending.

use std::path::Path;

use crate::driver::failure::Failure;
use crate::driver::input::is_standard_stream;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    C,
    PreprocessedC,
    /// It can be preprocessed or checked, but there are no precompiled headers.
    Header,
    /// Or IR text.
    Si,
    /// It is for the system's compiler, which knows it by this name.
    Assembly(&'static str),
}

const PLAIN_ASSEMBLY: &str = "assembler";
const ASSEMBLY_WITH_MACROS: &str = "assembler-with-cpp";

/// gcc compiles these, so they must not be taken for the linker's.
const OTHER_ENDINGS: &str = "cc cp cpp cxx c++ C CPP ii hh hpp H m mm M f for f90 f95 F F90 d go cu asm";

impl Language {
    /// The language that `-x NAME` sets, if any.
    pub fn named(name: &str) -> Result<Option<Language>, Failure> {
        Ok(Some(match name {
            "none" => return Ok(None),
            "c" => Language::C,
            "cpp-output" | "c-cpp-output" => Language::PreprocessedC,
            "c-header" => Language::Header,
            PLAIN_ASSEMBLY => Language::Assembly(PLAIN_ASSEMBLY),
            ASSEMBLY_WITH_MACROS => Language::Assembly(ASSEMBLY_WITH_MACROS),
            _ => return Err(Failure::Usage(format!("`-x {name}` is not supported: sic-cc compiles only C and Si"))),
        }))
    }

    /// `None` for a file that goes to the linker.
    pub fn of(path: &Path) -> Result<Option<Language>, Failure> {
        Ok(Some(match path.extension().and_then(|ending| ending.to_str()).unwrap_or_default() {
            _ if is_standard_stream(path) => Language::C,
            "c" => Language::C,
            "i" => Language::PreprocessedC,
            "h" => Language::Header,
            "si" | "sir" => Language::Si,
            "s" => Language::Assembly(PLAIN_ASSEMBLY),
            "S" | "sx" => Language::Assembly(ASSEMBLY_WITH_MACROS),
            ending if OTHER_ENDINGS.split(' ').any(|other| other == ending) => {
                return Err(Failure::Usage(format!("cannot compile {}: it is neither C nor Si", path.display())));
            }
            _ => return Ok(None),
        }))
    }

    /// What tells the compiler this language, whatever the file's name.
    pub fn ending(self) -> Option<&'static str> {
        match self {
            Language::C | Language::Header => Some("c"),
            Language::PreprocessedC => Some("i"),
            Language::Si | Language::Assembly(_) => None,
        }
    }
}
