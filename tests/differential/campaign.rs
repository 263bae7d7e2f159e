//! Runs generated programs by every route, and shrinks those on which sic and the interpreter disagree.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use fastrand::Rng;

use crate::common::case::{Behaviour, End};
use crate::common::route::{Fault, LEVELS, Route, Target, Trial, optional_passes};
use crate::common::{require, temp_dir, write_file};
use crate::generator::{self, INPUT};
use crate::reference::{Refusal, interpret};
use crate::shrink::shrink;
use crate::trap_places;

/// Seeds that share one run of sic and one choice of routes.
pub const BATCH: u64 = 20;
/// Of this many seeds, the first gives a program of random code, and the others give drills.
const GROUP: u64 = 4;
/// NASM is slow, so only one batch in this many takes that route.
const NASM_SHARE: u64 = 8;
pub const STEPS: u64 = 60_000;
/// A program within `STEPS` needs milliseconds.
const RUN_LIMIT: Duration = Duration::from_secs(5);
const MOST_FAILURES: usize = 4;

/// The program for a seed, and what it must do.
pub fn sample(seed: u64) -> (String, Behaviour) {
    let mut rng = Rng::with_seed(seed);
    let (group, risky) = (seed / GROUP, seed / GROUP % 5 < 2);
    loop {
        let source = match seed % GROUP {
            0 => generator::program(&mut rng, risky),
            place => generator::drill(&mut rng, (group * (GROUP - 1) + place) as usize),
        };
        match interpret(&source, INPUT, STEPS) {
            // An early trap would leave most of the program untested.
            Ok(behaviour) if matches!(behaviour.end, End::Trap(_)) && behaviour.stdout.len() < 20 => {}
            Ok(behaviour) => return (source, behaviour),
            Err(Refusal::TooLong) => {}
            Err(Refusal::Invalid(why)) if why.contains("no constant value") => {}
            Err(Refusal::Invalid(why)) => panic!("seed {seed} gives an invalid program: {why}\n{source}"),
        }
    }
}

/// Tries the seeds on all cores, and describes the first few failures.
pub fn run(seeds: Range<u64>) -> Vec<String> {
    let (passes, has_nasm) = (optional_passes(), require("nasm") && require("ld"));
    let batches = Mutex::new(seeds.start / BATCH..seeds.end.div_ceil(BATCH));
    let failures = Mutex::new(Vec::new());
    let next_batch = || batches.lock().unwrap().next().filter(|_| failures.lock().unwrap().len() < MOST_FAILURES);
    let work = || {
        while let Some(batch) = next_batch() {
            let own_seeds = seeds.start.max(batch * BATCH)..seeds.end.min((batch + 1) * BATCH);
            let failure = run_batch(own_seeds, &routes(batch, &passes, has_nasm));
            failures.lock().unwrap().extend(failure);
            if batch % 250 == 249 {
                eprintln!("reached seed {}", (batch + 1) * BATCH);
            }
        }
    };
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            thread::Builder::new().stack_size(256 << 20).spawn_scoped(scope, work).unwrap();
        }
    });
    failures.into_inner().unwrap()
}

pub fn routes(batch: u64, passes: &[String], has_nasm: bool) -> Vec<Route> {
    let mut rng = Rng::with_seed(batch);
    let mut routes = LEVELS.map(|level| Route::new(Target::Native, level)).to_vec();
    routes.push(some_passes(&mut rng, Target::Native, passes));
    routes.push(any_order(&mut rng, passes));
    routes.push(match batch % 4 {
        3 => some_passes(&mut rng, Target::Wasm, passes),
        level => Route::new(Target::Wasm, LEVELS[level as usize]),
    });
    // `native` is x86-64-v3 wherever that can run.
    routes.push(Route::new(Target::Native, "-O2").with("-march=native"));
    if batch % 2 == 1 {
        routes[3].flags.push("-march=native".into());
    }
    if has_nasm && batch.is_multiple_of(NASM_SHARE) {
        let route = Route::new(Target::Nasm, LEVELS[2 - (batch / NASM_SHARE % 3) as usize]);
        routes.push(if batch.is_multiple_of(2 * NASM_SHARE) { route.with("-march=native") } else { route });
    }
    // Each native route runs again, on functions that are cut between almost any two statements.
    let size = format!("--region-size={}", rng.choice([1, 1, 3, 8, 20]).unwrap());
    let cut: Vec<Route> = routes.iter().filter(|route| route.is_native()).map(|it| it.clone().with(&size)).collect();
    routes.extend(cut);
    // The verifier is slow, and could hide a fault by refreshing an analysis, so most routes run without it.
    let half = routes.len() / 2;
    for checked in [rng.usize(..half), rng.usize(half..routes.len())] {
        routes[checked].flags.push("--verify-each".into());
    }
    // The passes must also carry each instruction's source position, which a trap then names.
    for debugged in [rng.usize(..5), rng.usize(half.max(5)..routes.len())] {
        routes[debugged].flags.push("-g".into());
    }
    routes.into_iter().map(|route| Route { limit: RUN_LIMIT, ..route.with("-j1") }).collect()
}

/// -O2 without some of its passes.
fn some_passes(rng: &mut Rng, target: Target, passes: &[String]) -> Route {
    loop {
        let count = rng.usize(1..=passes.len().div_ceil(2));
        let disabled = rng.choose_multiple(passes.iter().map(String::as_str), count).join(",");
        let threshold = rng.choice([5, 30, 100, 1000]).unwrap();
        let route = Route::new(target, "-O2").with(format!("--disable-pass={disabled}"));
        if route.is_accepted() {
            return route.with(format!("--inline-threshold={threshold}"));
        }
    }
}

/// Passes at random, some of them twice. Those that must come before `ssa` are dropped after it.
fn any_order(rng: &mut Rng, passes: &[String]) -> Route {
    let ssa = passes.iter().position(|pass| pass == "ssa").unwrap();
    let before_ssa = &passes[passes.iter().position(|pass| pass == "inline").unwrap()..ssa];
    let mut draw = |most| (0..rng.usize(..most)).map(|_| rng.choice(passes).unwrap().as_str()).collect::<Vec<_>>();
    let (mut early, mut late) = (draw(passes.len()), draw(2 * passes.len()));
    early.retain(|&pass| pass != "ssa");
    late.retain(|&pass| before_ssa.iter().all(|other| other != pass));
    Route::new(Target::Native, "-O2").with(format!("--passes={}", [early, vec!["ssa"], late].concat().join(",")))
}

fn run_batch(seeds: Range<u64>, routes: &[Route]) -> Option<String> {
    let folder = temp_dir();
    let samples: Vec<(String, Behaviour)> = seeds.clone().map(sample).collect();
    let write = |(seed, (source, _)): (u64, &(String, _))| write_file(&folder, &format!("seed{seed}.si"), source);
    let paths: Vec<PathBuf> = seeds.clone().zip(&samples).map(write).collect();
    let trials: Vec<Trial> =
        paths.iter().zip(&samples).map(|(path, (_, expected))| Trial { path, input: INPUT, expected }).collect();
    routes.iter().find_map(|route| {
        let (index, fault) = first_fault(route, &trials)?;
        Some(report(seeds.start + index as u64, &samples[index].0, route, &fault))
    })
}

fn first_fault(route: &Route, trials: &[Trial]) -> Option<(usize, Fault)> {
    if route.is_native() && route.flags.iter().any(|flag| flag == "-g") {
        return trap_places::first_fault(route, trials);
    }
    route.faults(trials).into_iter().next()
}

/// Saves the program whole and shrunk, each in the form of a file of `tests/cases`.
fn report(seed: u64, source: &str, route: &Route, fault: &Fault) -> String {
    let save = |name: String, source: &str| {
        let comments = interpret(source, INPUT, STEPS).unwrap().as_comments();
        write_file(Path::new(env!("CARGO_TARGET_TMPDIR")).join("differential"), &name, format!("{source}{comments}"))
    };
    let whole = save(format!("seed{seed}.si"), source);
    eprintln!("sic {route} {}: {fault}", whole.display());

    let hasty = Route { limit: Duration::from_secs(1), ..route.clone() };
    let small = shrink(source, |smaller| fault_of(smaller, &hasty).is_some_and(|other| kind(&other) == kind(fault)));
    let path = save(format!("seed{seed}_small.si"), &small);
    format!("sic {route} {}: {}\n{small:.3000}", path.display(), fault_of(&small, route).as_ref().unwrap_or(fault))
}

fn fault_of(source: &str, route: &Route) -> Option<Fault> {
    let expected = interpret(source, INPUT, STEPS).ok()?;
    let folder = temp_dir();
    let path = write_file(&folder, "small.si", source);
    first_fault(route, &[Trial { path: &path, input: INPUT, expected: &expected }]).map(|(_, fault)| fault)
}

/// What must stay the same while shrinking, lest a program that is merely invalid pass for the fault.
fn kind(fault: &Fault) -> Option<String> {
    let Fault::Compile(message) = fault else { return None };
    let line = message.lines().skip(1).find(|line| !line.is_empty()).unwrap_or(message);
    Some(line.rsplit(".si").next()?.chars().filter(char::is_ascii_alphabetic).collect())
}
