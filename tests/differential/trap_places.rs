//! Runs native code that was compiled with `-g`, whose traps say on a second line where they were.

use std::fs;

use crate::campaign::STEPS;
use crate::common::case::{End, Trap};
use crate::common::route::{Fault, Route, Trial};
use crate::common::{Outcome, Status, temp_dir};
use crate::reference::last_line;

pub fn first_fault(route: &Route, trials: &[Trial]) -> Option<(usize, Fault)> {
    let folder = temp_dir();
    let compiled = route.compile(trials.iter().map(|trial| trial.path), folder.path());
    if compiled.status != Status::Exit(0) || !compiled.stderr.is_empty() {
        // This finds the file that is to blame.
        return route.faults(trials).into_iter().find(|(_, fault)| matches!(fault, Fault::Compile(_)));
    }
    let is_optimised = route.flags.iter().any(|flag| flag == "-O2");
    trials.iter().enumerate().find_map(|(index, trial)| {
        let outcome = route.run(&route.output(trial.path, folder.path()), trial.input).unwrap();
        Some((index, Fault::Run(check(trial, outcome, is_optimised).err()?)))
    })
}

fn check(trial: &Trial, outcome: Outcome, is_optimised: bool) -> Result<(), String> {
    let End::Trap(trap) = trial.expected.end else { return trial.expected.check(&outcome) };
    let stderr = outcome.stderr_text();
    let (cause, place) = stderr.split_at(stderr.find('\n').map_or(0, |end| end + 1));
    trial.expected.check(&Outcome { stderr: cause.into(), ..outcome })?;

    // A generated statement has all its own expressions on its first line, so that is where it traps.
    let source = fs::read_to_string(trial.path).unwrap();
    let expected = last_line(&source, trial.input, STEPS).unwrap();
    let prefix = format!("  at {}:", trial.path.display());
    let named = place.strip_prefix(&prefix).and_then(|rest| rest.strip_suffix('\n')?.parse::<usize>().ok());
    // The place of an equivalent check is at least a line with a check of that kind.
    let marks: &[char] = if trap == Trap::Division { &['/', '%'] } else { &['['] };
    let may_trap = |line: usize| line > 0 && source.lines().nth(line - 1).is_some_and(|text| text.contains(marks));
    match named {
        Some(line) if line == expected || (is_optimised && may_trap(line)) => Ok(()),
        _ => Err(format!("expected a trap at line {expected}, got {stderr:?}")),
    }
}
