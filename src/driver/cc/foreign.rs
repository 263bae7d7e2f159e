//! What `sic-cc` passes on whole to the system's compiler.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use super::command::{Command, Stage};
use super::jobs::default_object;
use super::language::Language;
use crate::driver::arguments::ErrorFormat;
use crate::driver::failure::{Failure, render_tool_output};
use crate::driver::input::is_standard_stream;
use crate::driver::link_line::as_argument;
use crate::driver::plan::Plan;
use crate::driver::report::print_to_stderr;
use crate::driver::{output, system_cc};

/// Passes on the assembly files of a command that does not link, and gives the exit status.
pub fn assemble(command: &Command, plan: &Plan) -> Result<u8, Failure> {
    let mut status = 0;
    for input in &command.assembly {
        let Language::Assembly(language) = input.language else { continue };
        let default = || (command.stage == Stage::Object).then(|| default_object(&input.path));
        let mut words = command.assembly_options.clone();
        if let Some(output) = command.arguments.output.clone().or_else(default) {
            plan.inputs.refuse_overwrite(&output)?;
            words.extend(["-o".into(), output.into()]);
        }
        let path = if is_standard_stream(&input.path) { "-".into() } else { as_argument(&input.path) };
        words.extend(["-x".into(), language.into(), path]);
        status = status.max(pass_on(&words)?);
    }
    Ok(status)
}

/// For a command with no input, such as `sic-cc -Wl,--version`.
pub fn ask_linker(command: &Command) -> Result<u8, Failure> {
    let mut words = command.link.words_for_cc(|_| PathBuf::new());
    words.extend(["-o", "/dev/null"].map(OsString::from));
    pass_on(&words)
}

fn pass_on(words: &[OsString]) -> Result<u8, Failure> {
    let run = system_cc::run(words, Stdio::inherit);
    let tool = format!("the system's `{}`", run.name.display());
    let done = run.output.map_err(|error| Failure::io("run", Path::new(&tool), &error))?;
    print_to_stderr(&render_tool_output(&String::from_utf8_lossy(&done.stderr), ErrorFormat::Human));
    output::print(&done.stdout)?;
    Ok(u8::from(!done.status.success()))
}
