//! Depfiles as gcc writes them, for Make, Ninja and CMake.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::failure::Failure;
use super::input::STDIN_NAME;
use super::plan::{Job, Plan};
use crate::Program;
use crate::support::source::Role;

/// The rule for `job`. A link of the plan's objects has the rules of those.
pub fn text(plan: &Plan, job: &Job, program: &Program) -> Result<Vec<u8>, Failure> {
    if !plan.objects.is_empty() {
        return Ok(plan.objects.iter().flat_map(|object| &object.rule).copied().collect());
    }
    let arguments = plan.arguments;
    let roles: &[Role] = if arguments.own_deps { &[Role::Own] } else { &[Role::Own, Role::SystemHeader] };
    let files = program.files_among(roles).filter(|_| plan.has_sources);
    let mut targets: Vec<_> = arguments.deps_target.iter().map(|target| target.as_os_str().as_bytes().into()).collect();
    for target in &arguments.deps_quoted_target {
        targets.push(escaped(target)?);
    }
    if targets.is_empty() {
        targets = job.targets.iter().map(|path| escaped(path)).collect::<Result<_, _>>()?;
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
    for file in plan.link.files() {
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
