//! What only the WebAssembly target has. `tests/programs` runs the language's own cases on it.

mod arrays;
#[path = "../common/mod.rs"]
mod common;
mod graphs;
mod host;
mod instructions;
mod interface;
mod limits;
mod numbers;
mod streams;
mod structs;
mod web;

use common::{Outcome, Status, each, run, sic, temp_dir, wasi, write_file};

/// Compiles `text` as the file `name`, to a valid module or else to sic's error.
fn try_compile(name: &str, text: &str, flags: &[&str]) -> Result<Vec<u8>, String> {
    let folder = temp_dir();
    write_file(&folder, name, text);
    let outcome = run(sic().current_dir(&folder).args(flags).args(["--emit=wasm", name, "-o", "out.wasm"]));
    let module = std::fs::read(folder.path().join("out.wasm"));
    if outcome.status != Status::Exit(0) {
        assert!(outcome.status == Status::Exit(1) && module.is_err(), "{outcome:?}");
        return Err(outcome.stderr_text());
    }
    wasi::validate(module.as_ref().unwrap()).unwrap_or_else(|error| panic!("{error} in\n{text:.4000}"));
    Ok(module.unwrap())
}

#[track_caller]
fn compile(text: &str, level: &str) -> Vec<u8> {
    try_compile("test.si", text, &[level]).unwrap()
}

/// Runs IR text just as it is written.
#[track_caller]
fn run_ir(text: &str) -> Outcome {
    wasi::run(&try_compile("test.sir", text, &["-O0"]).unwrap_or_else(|error| panic!("{error}")), b"")
}

/// Checks that `text` is refused at `place`, in words that include `part`.
#[track_caller]
fn expect_refusal(name: &str, text: &str, place: &str, part: &str) {
    let error = try_compile(name, text, &["-O0"]).map(|module| module.len()).unwrap_err();
    assert!(error.contains(&format!("{name}:{place}")) && error.contains(part), "{error:.1000}");
}
