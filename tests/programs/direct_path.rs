//! The direct path gives the IR and the errors that the parser and the checker give. `-g` turns it off.

use crate::common::{TIME_LIMIT, case, expect_none, run_with, sic};

#[test]
fn every_case_is_lowered_alike_without_it() {
    let result = |source: &[u8], options: &[&str]| {
        let outcome = run_with(sic().args(options).args(["--emit=ir", "-"]), source, TIME_LIMIT);
        (outcome.stdout_text(), outcome.stderr_text())
    };
    let cases = case::all();
    expect_none(cases.iter().flat_map(|case| {
        ["-O0", "-O1"].into_iter().filter_map(move |level| {
            let (direct, general) = (result(&case.source, &[level]), result(&case.source, &[level, "-g"]));
            (direct != general).then(|| format!("{} at {level}: {direct:?}, but {general:?} with -g", case.name()))
        })
    }));
}
