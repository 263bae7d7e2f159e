//! Small files of IR text that carry their own answers. `docs/ir.md` gives the format.

#[path = "../common/mod.rs"]
mod common;

use std::path::{Path, PathBuf};
use std::{env, fs};

use common::{Outcome, Status, expect_none, repo_path, run, sic};

const EXPECTED: &str = "// expected:";

#[test]
fn every_file_gives_its_answer() {
    let folders = entries(&repo_path("tests/passes")).filter(|path| path.is_dir());
    expect_none(folders.flat_map(|folder| entries(&folder)).filter_map(|path| {
        let failure = check(&path).err()?;
        Some(format!("{}: {failure}", path.display()))
    }));
}

#[test]
fn every_pass_has_tests() {
    let list = run(sic().arg("--list-passes")).expect_success().stdout_text();
    let passes = list.lines().filter_map(|line| line.split_whitespace().next());
    let untested = passes.filter(|pass| !repo_path("tests/passes").join(pass).is_dir());
    expect_none(untested.map(|pass| format!("add tests/passes/{pass}/")));
}

#[test]
fn a_pass_that_copies_code_is_refused_after_ssa() {
    let input = repo_path("tests/passes/inline/small_callee.sir");
    for pass in ["inline", "thread-jumps", "duplicate-returns", "tail-recursion", "unroll-recursion", "rotate-loops"] {
        let outcome = run(sic().args(["--emit=ir", &format!("--passes=ssa,dead-code,{pass}")]).arg(&input));
        let reason = format!("`{pass}` cannot run after `ssa`: it copies code");
        assert!(outcome.status == Status::Exit(2) && outcome.stderr_text().contains(&reason), "{outcome:?}");
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let mut paths: Vec<PathBuf> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.into_iter()
}

fn check(path: &Path) -> Result<(), String> {
    let text = fs::read_to_string(path).unwrap();
    let flags = text.lines().find_map(|line| line.strip_prefix("// flags: ")).unwrap_or("-O0");
    let print = |flags: &str| {
        run(sic().args(["--emit=ir", "--verify-each", "--error-format=short"]).args(flags.split(' ')).arg(path))
    };
    if let Some((line, message)) =
        (1..).zip(text.lines()).find_map(|(number, line)| Some((number, line.split_once("// error: ")?.1)))
    {
        return check_error(&print(flags), &format!("{}:{line}:", path.display()), message);
    }

    let (before, after) = match flags.split(' ').find_map(|flag| flag.strip_prefix("--dump-after=")) {
        Some(pass) => dumps_around(pass, flags, path)?,
        None => (printed(print("-O0"))?, printed(print(flags)).and_then(read_back)?),
    };
    let answer = if flags != "-O0" && before == after {
        " unchanged\n".to_owned()
    } else {
        after.lines().fold("\n".to_owned(), |answer, line| answer + format!("// {line}").trim_end() + "\n")
    };
    let (input, expected) = text.split_once(EXPECTED).ok_or(format!("no `{EXPECTED}` line"))?;
    if expected == answer {
        Ok(())
    } else if env::var_os("SIC_REFRESH").is_some() {
        fs::write(path, format!("{input}{EXPECTED}{answer}")).map_err(|error| error.to_string())
    } else {
        Err(format!("the IR differs; SIC_REFRESH=1 accepts it:\n{after}"))
    }
}

fn read_back(text: String) -> Result<String, String> {
    let folder = common::temp_dir();
    let copy = common::write_file(&folder, "copy.sir", &text);
    let again = printed(run(sic().args(["--emit=ir", "-O0"]).arg(copy)))?;
    if again == text { Ok(text) } else { Err(format!("this does not print back unchanged:\n{text}")) }
}

/// The file's one function before and after `pass`. Only a dump shows vectors, since IR text cannot hold them.
fn dumps_around(pass: &str, flags: &str, path: &Path) -> Result<(String, String), String> {
    let (folder, dump_before) = (common::temp_dir(), format!("--dump-before={pass}"));
    let outcome =
        run(sic().args(["-c", "--verify-each", &dump_before]).args(flags.split(' ')).arg(path).current_dir(&folder));
    let dumps = outcome.stderr_text();
    let both = dumps.strip_prefix(&format!("// before {pass}\n")).filter(|_| outcome.status == Status::Exit(0));
    let (before, after) =
        both.and_then(|both| both.split_once(&format!("// after {pass}\n"))).ok_or(format!("{outcome:?}"))?;
    Ok((before.into(), after.into()))
}

fn printed(outcome: Outcome) -> Result<String, String> {
    if outcome.status == Status::Exit(0) { Ok(outcome.stdout_text()) } else { Err(format!("{outcome:?}")) }
}

fn check_error(outcome: &Outcome, place: &str, message: &str) -> Result<(), String> {
    let stderr = outcome.stderr_text();
    let is_right =
        stderr.starts_with(place) && stderr.split_once(": error: ").is_some_and(|(_, text)| text.contains(message));
    if outcome.status == Status::Exit(1) && outcome.stdout.is_empty() && is_right {
        return Ok(());
    }
    Err(format!("expected {message:?} at {place}, got {outcome:?}"))
}
