//! What `sic-cc` tells build tools about itself, in the forms that they expect of gcc.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use super::command::{Command, Stage};
use crate::COptions;
use crate::driver::linker::library_path;
use crate::link::input::LibrarySearch;

const VERSION: &str = env!("CARGO_PKG_VERSION");
const TARGET: &str = "x86_64-linux-gnu";
/// The version that `__GNUC__` and its kin claim.
const GCC_VERSION: &str = "8.1.0";

const HELP: &str = "\
sic's compiler for C and Si, with gcc's command line

Usage: sic-cc [OPTIONS] FILE...

Files:     .c .i .si .o .a .so, - for standard input, and @FILE for more arguments.
           .s and .S go to the system's cc.
Output:    -o PATH  -c  -S (NASM text)  -E  -fsyntax-only  -shared  -g
Levels:    None, -O0 and -Og compile fastest. Any other runs the optimiser.
C:         -D -U -I -iquote -isystem -idirafter -include -nostdinc -std= -x -pthread
Depfiles:  -M -MM -MD -MMD -MF -MT -MQ -MP
Linking:   -l -L -rdynamic -fvisibility= -Wl, -Xlinker

Warnings, hardening flags and flags that only permit something have no effect.
A flag that would change a program's meaning, and that sic lacks, is refused.";

/// The text that `flag` asks for, if it is such a flag.
pub fn answer(flag: &str) -> Option<String> {
    let (name, value) = flag.split_once('=').unwrap_or((flag, ""));
    let text = match name.strip_prefix("--").unwrap_or(&name[1..]) {
        "help" => HELP.into(),
        "version" => format!("sic-cc {VERSION}"),
        "dumpversion" | "dumpfullversion" => GCC_VERSION.into(),
        "dumpmachine" | "print-multiarch" => TARGET.into(),
        "print-prog-name" => value.into(),
        "print-file-name" => {
            let found = library_folders().into_iter().map(|folder| folder.join(value)).find(|path| path.is_file());
            found.unwrap_or(value.into()).display().to_string()
        }
        "print-search-dirs" => {
            let folders: Vec<_> = library_folders().iter().map(|folder| folder.display().to_string()).collect();
            format!("libraries: ={}", folders.join(":"))
        }
        _ => return None,
    };
    Some(text + "\n")
}

/// What `-v` prints. CMake reads the folders from it, and knows the linker's line by a first word that ends in `ld`.
pub fn verbose(command: &Command) -> String {
    let mut text = format!("sic-cc version {VERSION}\nTarget: {TARGET}\nThread model: posix\n");
    if !command.sources.is_empty() {
        let c = &command.arguments.c;
        let standard = COptions::STANDARD_DIRS.map(PathBuf::from);
        let standard = if c.skips_system_headers { &[][..] } else { &standard };
        text += "#include \"...\" search starts here:\n";
        text += &lines(&c.quote_dirs);
        text += "#include <...> search starts here:\n";
        text.extend([&command.arguments.import_dirs, &c.system_dirs, standard, &c.last_dirs].map(lines));
        text += "End of search list.\n";
    }
    if command.stage == Stage::Link && command.has_inputs() {
        text += " sic-ld";
        library_folders().iter().for_each(|folder| _ = write!(text, " \"-L{}\"", folder.display()));
        text += " -lm -lc\n";
    }
    text
}

fn lines(folders: &[PathBuf]) -> String {
    folders.iter().filter(|folder| folder.is_dir()).map(|folder| format!(" {}\n", folder.display())).collect()
}

fn library_folders() -> Vec<PathBuf> {
    LibrarySearch { folders: library_path() }.standard_folders().map(Path::to_path_buf).collect()
}
