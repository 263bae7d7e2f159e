//! Differential testing: sic against a plain interpreter, on generated programs. See `docs/testing.md`.

#[path = "../common/mod.rs"]
mod common;

mod campaign;
mod direct_path;
mod generator;
mod graphs;
mod long_bodies;
mod reference;
mod shrink;
mod trap_places;

use common::case::{self, End, Trap};
use common::route::optional_passes;
use common::{env_number, expect_none};

#[test]
fn generated_programs_agree_with_the_interpreter() {
    let (first, count) = (env_number("SIC_FIRST_SEED", 0), env_number("SIC_SEEDS", 600));
    expect_none(campaign::run(first..first + count));
    println!("{count} programs agree, from seed {first}");
}

#[test]
fn flow_graphs_agree_with_the_interpreter() {
    let (passes, batches) = (optional_passes(), env_number("SIC_GRAPHS", 200).div_ceil(campaign::BATCH));
    for batch in 0..batches {
        let mut routes = campaign::routes(batch, &passes, false);
        routes.retain(|route| route.is_native() && !route.to_string().contains("--region-size"));
        expect_none(graphs::failures(batch * campaign::BATCH..(batch + 1) * campaign::BATCH, &routes));
    }
}

#[test]
fn the_interpreter_passes_the_cases() {
    let beyond_it = ["keyword", "import", "stack", "deep", "raw_bytes"];
    let mut cases = case::all();
    cases.retain(|case| case.error.is_none() && !beyond_it.iter().any(|word| case.name().contains(word)));
    expect_none(cases.iter().filter_map(|case| {
        match reference::interpret(str::from_utf8(&case.source).unwrap(), &case.input, 50_000_000) {
            Ok(behaviour) if behaviour == case.expected => None,
            Ok(behaviour) => Some(format!(
                "{}: {:?}, {:?}",
                case.name(),
                behaviour.end,
                case.expected.check_output(&behaviour.stdout)
            )),
            Err(refusal) => Some(format!("{}: {refusal:?}", case.name())),
        }
    }));
}

#[test]
fn generated_programs_are_repeatable_and_a_minority_trap() {
    assert_eq!(campaign::sample(7), campaign::sample(7));
    let ends: Vec<End> = (0..200).map(|seed| campaign::sample(seed).1.end).collect();
    let count = |trap| ends.iter().filter(|&&end| end == End::Trap(trap)).count();
    let (divisions, indices) = (count(Trap::Division), count(Trap::Index));
    assert!(divisions > 0 && indices > 0 && divisions + indices < 100, "{divisions} and {indices} of 200 trap");
}

#[test]
fn the_shrinker_keeps_only_the_fault() {
    let traps = |source: &str| {
        reference::interpret(source, generator::INPUT, 100_000).is_ok_and(|run| run.end == End::Trap(Trap::Division))
    };
    let source = (0..).map(|seed| campaign::sample(seed).0).find(|source| traps(source)).unwrap();
    let small = shrink::shrink(&source, traps);
    assert!(traps(&small) && small.len() < source.len() / 10, "{small}");
}
