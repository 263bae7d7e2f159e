//! Finds and runs the system's C compiler, which is never `sic-cc`, whatever name that goes by.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::{env, fs, io};

use super::failure::Failure;

const OWN_NAME: &str = "sic-cc";
const USUAL_NAMES: [&str; 3] = ["cc", "gcc", "clang"];

/// Set for the compiler that sic starts. A script or a cache may lead from there to `sic-cc`, which then declines.
const GUARD: &str = "SIC_WANTS_SYSTEM_CC";
const DECLINED: &str = "sic-cc cannot stand in for the system's C compiler";

/// A compiler that has been tried, and what came of that.
pub struct Run {
    pub name: OsString,
    pub output: io::Result<Output>,
}

/// Fails if another sic started this process in search of the system's compiler.
pub fn decline_if_sought() -> Result<(), Failure> {
    if env::var_os(GUARD).is_some() { Err(Failure::system(DECLINED.into())) } else { Ok(()) }
}

/// Whether `$CC` names another compiler.
pub fn is_chosen() -> bool {
    chosen().is_some()
}

pub fn exists() -> bool {
    try_run(&["-dumpversion".into()], Stdio::null).is_some()
}

/// Runs `$CC`, or else the first of the usual compilers on the path.
pub fn run(arguments: &[OsString], stdin: fn() -> Stdio) -> Run {
    let absent = || io::Error::other("there is no C compiler on the path, other than sic's own");
    try_run(arguments, stdin).unwrap_or_else(|| Run { name: "cc".into(), output: Err(absent()) })
}

fn try_run(arguments: &[OsString], stdin: fn() -> Stdio) -> Option<Run> {
    let chosen = chosen().map(|words| (words[0].clone(), words));
    let usual = USUAL_NAMES.into_iter().flat_map(|name| {
        let paths = on_path(name.as_ref()).filter(|path| !is_own(path));
        paths.map(move |path| (name.into(), vec![path.into()]))
    });
    let start = |(name, words): (OsString, Vec<OsString>)| {
        let mut command = Command::new(&words[0]);
        Run { name, output: command.args(&words[1..]).args(arguments).env(GUARD, "1").stdin(stdin()).output() }
    };
    let has_declined = |output: &Output| memchr::memmem::find(&output.stderr, DECLINED.as_bytes()).is_some();
    chosen.into_iter().chain(usual).map(start).find(|run| !run.output.as_ref().is_ok_and(has_declined))
}

/// `$CC` is a path, which may hold spaces, or else a command with arguments, as in `ccache gcc`.
fn chosen() -> Option<Vec<OsString>> {
    let setting = env::var_os("CC")?;
    let words: Vec<OsString> = if Path::new(&setting).is_file() {
        vec![setting]
    } else {
        let words = setting.as_bytes().split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
        words.map(|word| OsStr::from_bytes(word).into()).collect()
    };
    let names_own = |word: &OsString| is_own(&on_path(word).next().unwrap_or_else(|| word.into()));
    (!words.is_empty() && !words.iter().any(names_own)).then_some(words)
}

fn is_own(path: &Path) -> bool {
    path.ends_with(OWN_NAME) || fs::canonicalize(path).is_ok_and(|real| real.ends_with(OWN_NAME))
}

/// Each program of that name.
fn on_path(name: &OsStr) -> impl Iterator<Item = PathBuf> {
    let folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_else(|| "/bin:/usr/bin".into())).collect();
    let is_program =
        |path: &PathBuf| path.metadata().is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0);
    folders.into_iter().map(move |folder| Path::new(".").join(folder).join(name)).filter(is_program)
}
