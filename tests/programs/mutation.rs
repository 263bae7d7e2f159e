//! Cases cut and mutated at random either compile or get a placed error. `SIC_MUTANTS` sets how many are tried.

use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;

use crate::cases::valid_cases;
use crate::common::route::LEVELS;
use crate::common::{Outcome, Status, case, env_number, run, sic, temp_dir, write_file};

const BATCH: u64 = 100;

const FRAGMENTS: &str = "{ } ( ) [ ] ; , : .. ? - ~ ! = == << >>= && / % \" ' \\ /* */ // \n \r \0 é fn let if else \
    while return for in switch case break continue const import pub extern as void bool byte ulong float len main \
    0 -1 2147483648 18446744073709551616 0x 1e999 0.0 '' \"\" [int] [int;0] true";

#[test]
fn mutated_source() {
    let originals: Vec<Vec<u8>> = case::all().into_iter().map(|case| case.source).collect();
    check_mutants(&originals, "si");
}

#[test]
fn mutated_ir_text() {
    let cases = valid_cases();
    let printed = cases.iter().zip(LEVELS.iter().cycle());
    let print = |(case, level): (&case::Case, _)| run(sic().args([level, "--emit=ir"]).arg(&case.path));
    let originals: Vec<Vec<u8>> = printed.map(|(case, level)| print((case, *level)).expect_success().stdout).collect();
    check_mutants(&originals, "sir");
}

fn check_mutants(originals: &[Vec<u8>], ending: &str) {
    for batch in 0..env_number("SIC_MUTANTS", 3000).div_ceil(BATCH) {
        let folder = temp_dir();
        let write = |seed| write_file(&folder, &format!("mutant{seed}.{ending}"), mutant(originals, seed));
        let paths: Vec<PathBuf> = (batch * BATCH..(batch + 1) * BATCH).map(write).collect();
        let flags = [LEVELS[batch as usize % 3], ["--emit=exe", "--emit=wasm"][batch as usize % 2], "--verify-each"];
        let compile = |paths: &[PathBuf]| run(sic().args(flags).arg("--out-dir=out").args(paths).current_dir(&folder));
        let outcome = compile(&paths);
        if is_orderly(&outcome) {
            continue;
        }
        let mut alone = paths.chunks(1).map(|path| (&path[0], compile(path)));
        let (path, outcome) = alone.find(|(_, outcome)| !is_orderly(outcome)).unwrap_or((&paths[0], outcome));
        let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join(path.file_name().unwrap());
        fs::copy(path, &kept).unwrap();
        panic!("sic {} {}: {outcome:?}", flags.join(" "), kept.display());
    }
}

fn is_orderly(outcome: &Outcome) -> bool {
    let stderr = outcome.stderr_text();
    match outcome.status {
        Status::Exit(0) => stderr.is_empty(),
        Status::Exit(1) => stderr.contains(": error: ") && !stderr.contains("panicked") && !stderr.contains("internal"),
        _ => false,
    }
}

fn mutant(originals: &[Vec<u8>], seed: u64) -> Vec<u8> {
    let mut rng = Rng::with_seed(seed);
    let original = rng.choice(originals).unwrap();
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let mut pieces: Vec<&[u8]> = original.chunk_by(|a, b| is_word(a) && is_word(b)).collect();
    let fragments: Vec<&str> = FRAGMENTS.split(' ').collect();
    for _ in 0..rng.usize(1..=3) {
        let (at, other) = (rng.usize(..pieces.len()), rng.usize(..pieces.len()));
        let stretch = at..(at + rng.usize(1..12)).min(pieces.len());
        match rng.u8(..10) {
            0 => pieces.truncate(at + 1),
            1 => drop(pieces.splice(stretch, [b" ".as_slice()])),
            2 => drop(pieces.splice(other..other, pieces[stretch].to_vec())),
            3 => pieces.swap(at, other),
            4 => pieces.insert(at, rng.choice(&fragments).unwrap().as_bytes()),
            5 => pieces[at] = rng.choice(&fragments).unwrap().as_bytes(),
            // A word for a word often parses, and so reaches the later phases.
            _ => {
                let words: Vec<usize> = (0..pieces.len()).filter(|&index| is_word(&pieces[index][0])).collect();
                if let (Some(&to), Some(&from)) = (rng.choice(&words), rng.choice(&words)) {
                    pieces[to] = pieces[from];
                }
            }
        }
    }
    let mut bytes = pieces.concat();
    if rng.u8(..20) == 0 {
        let at = rng.usize(..bytes.len());
        bytes[at] = rng.u8(..);
    }
    bytes
}
