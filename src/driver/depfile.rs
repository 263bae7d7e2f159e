//! Depfiles as gcc writes them, for Make, Ninja and CMake.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::failure::Failure;
use super::input::{STDIN_NAME, is_standard_stream};
use super::plan::{Job, Plan};

/// The rule for `job`, whose program was read from `files`: the root, then its imports.
pub fn text<'a>(plan: &Plan, job: &Job, files: impl Iterator<Item = &'a Path>) -> Result<Vec<u8>, Failure> {
    let arguments = plan.arguments;
    let mut targets: Vec<_> = arguments.deps_target.iter().map(|target| target.as_os_str().as_bytes().into()).collect();
    for target in &arguments.deps_quoted_target {
        targets.push(escaped(target)?);
    }
    if targets.is_empty() {
        let files = job.outputs.iter().map(|(_, path)| path).filter(|path| !is_standard_stream(path));
        targets = files.map(|path| escaped(path)).collect::<Result<_, _>>()?;
    }
    if targets.is_empty() {
        targets.push(b"-".into());
    }
    let mut text = targets.join(&b' ');
    text.push(b':');
    let mut empty_rules = Vec::new();
    for (index, file) in files.enumerate().filter(|(_, file)| *file != Path::new(STDIN_NAME)) {
        let name = escaped(file)?;
        text.extend([b" ", &name[..]].concat());
        if arguments.deps_phony && index > 0 {
            empty_rules.extend([&name[..], b":\n"].concat());
        }
    }
    for file in &plan.linker_inputs {
        text.extend([b" ", &escaped(file)?[..]].concat());
    }
    text.push(b'\n');
    text.extend(empty_rules);
    Ok(text)
}

fn escaped(path: &Path) -> Result<Vec<u8>, Failure> {
    let mut name = Vec::new();
    let mut backslashes = 0;
    for &byte in path.as_os_str().as_bytes() {
        match byte {
            b'\n' => {
                return Err(Failure::system(format!("a depfile cannot name {}: it has a newline", path.display())));
            }
            // Make halves the backslashes before a character that it would otherwise act on.
            b' ' | b'\t' | b'#' | b':' => name.extend(std::iter::repeat_n(b'\\', backslashes + 1)),
            b'$' => name.push(b'$'),
            _ => {}
        }
        backslashes = if byte == b'\\' { backslashes + 1 } else { 0 };
        name.push(byte);
    }
    Ok(name)
}
