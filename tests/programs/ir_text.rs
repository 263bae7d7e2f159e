//! The IR that sic prints for a case is a program with the same meaning, and prints back unchanged.

use std::fs;
use std::path::PathBuf;

use crate::cases::{trials, valid_cases};
use crate::common::route::{LEVELS, Route, Target, Trial};
use crate::common::{expect_none, run, sic, temp_dir, write_file};

#[test]
fn printed_ir_keeps_its_meaning_and_its_text() {
    let cases = valid_cases();
    for level in LEVELS {
        let (first, second) = (temp_dir(), temp_dir());
        let originals = trials(&cases, &Route::new(Target::Native, level));
        let mut paths = Vec::<PathBuf>::new();
        for trial in &originals {
            let path = first.path().join(trial.path.file_name().unwrap()).with_extension("sir");
            run(sic().args([level, "--emit=ir", "-o"]).arg(&path).arg(trial.path)).expect_success();
            paths.push(path);
        }

        expect_none(paths.iter().filter_map(|path| {
            let copy = second.path().join(path.file_name().unwrap());
            run(sic().args(["-O0", "--emit=ir", "-o"]).arg(&copy).arg(path)).expect_success();
            let [before, after] = [path, &copy].map(|path| fs::read_to_string(path).unwrap());
            let difference = before.lines().zip(after.lines()).find(|(a, b)| a != b);
            (before != after).then(|| format!("{level} {} prints back changed: {difference:?}", path.display()))
        }));

        let reread: Vec<Trial> = originals.iter().zip(&paths).map(|(trial, path)| Trial { path, ..*trial }).collect();
        for later_level in ["-O0", "-O2"] {
            let failures = Route::new(Target::Native, later_level).verified().failures(&reread);
            expect_none(failures.into_iter().map(|failure| format!("IR printed at {level}: {failure}")));
        }
    }
}

#[test]
fn a_long_string_is_spelled_out_once() {
    let (folder, long) = (temp_dir(), "a\\\"".repeat(5000));
    let uses = "x += S[x & 2] as int - 96 + first() - 97;\n".repeat(1000);
    let source = format!(
        "const S: [const byte] = \"{long}\"; fn first(): int {{ let s = \"{long}\"; return s[0] as int; }}
        fn main(): int {{ let x = 0; {uses} out(x); return 0; }}"
    );
    write_file(&folder, "long.si", &source);
    let sic = |arguments: &[&str]| run(sic().current_dir(&folder).args(arguments)).expect_success();
    for level in LEVELS {
        let dump = sic(&[level, "--emit=ir", "--dump-after=dead-instructions", "long.si", "-o", "long.sir"]).stderr;
        let text = fs::read_to_string(folder.path().join("long.sir")).unwrap();
        assert!(text.matches(&long).count() == 2 && dump.len() < 20 * source.len(), "{level}");
        assert_eq!(sic(&["--run", "long.sir"]).stdout_text(), "1000\n");
        assert!(sic(&["-O0", "--emit=ir", "long.sir", "-o", "-"]).stdout_text() == text, "{level}");
    }
}
