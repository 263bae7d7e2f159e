//! Compile speed in process, with one warmed `Compiler` on one thread. `perf/` measures the whole command.
//!
//! `cargo bench -- O1/giant/whole` runs the benchmarks whose names contain that text.

mod sources;

use std::io;
use std::sync::Arc;
use std::time::Duration;

use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use sic::{Compiler, Emit, FileLoader, OptLevel, Options, Source, Timings};

const LEVELS: [OptLevel; 2] = [OptLevel::O1, OptLevel::O2];

/// A build with assertions, as in `cargo test --benches`, only tries the harness.
const SCALE: usize = if cfg!(debug_assertions) { 10 } else { 10_000 };
const HUGE_LINES: usize = 100 * SCALE;
const SMALL_PROGRAMS: u64 = SCALE as u64;

fn compiler(level: OptLevel, timings: bool) -> Compiler {
    let mut options = Options::default();
    (options.opt_level, options.timings) = (level, timings);
    Compiler::new(options).expect("the options are valid")
}

fn shared(text: String) -> Arc<[u8]> {
    text.into_bytes().into()
}

/// Compiles to an executable, which is thrown away.
fn compile(compiler: &mut Compiler, text: &Arc<[u8]>) -> Option<Timings> {
    let source = Source::new("bench.si", Arc::clone(text));
    let mut program = compiler.open(source, &mut FileLoader::default()).expect("the program loads");
    program.write(Emit::Executable, &mut io::sink()).expect("the program is valid");
    program.take_timings()
}

fn time_of(phase: &str, timings: Option<Timings>) -> Duration {
    timings.iter().flat_map(|timings| &timings.passes).filter(|row| row.name == phase).map(|row| row.time).sum()
}

/// The whole compile and each phase, in lines (criterion's "elem") and bytes a second.
fn huge(criterion: &mut Criterion) {
    let shapes = [("functions", sources::functions(HUGE_LINES)), ("giant", sources::giant(HUGE_LINES))];
    for (shape, text) in shapes {
        let (elements, bytes) = (text.lines().count() as u64, text.len() as u64);
        let text = shared(text);
        for level in LEVELS {
            let mut group = criterion.benchmark_group(format!("{level:?}/{shape}"));
            group.throughput(Throughput::ElementsAndBytes { elements, bytes });
            group.sampling_mode(SamplingMode::Flat).sample_size(10);
            let mut untimed = compiler(level, false);
            group.bench_function("whole", |bencher| bencher.iter(|| compile(&mut untimed, &text)));

            // A phase's every sample costs a whole compile, so ask for no more than the ten.
            group.warm_up_time(Duration::from_millis(1)).measurement_time(Duration::from_secs(1));
            let mut timed = compiler(level, true);
            let phases = compile(&mut timed, &shared(sources::small(0))).expect("timings were asked for").passes;
            for phase in phases.iter().map(|row| row.name) {
                group.bench_function(phase, |bencher| {
                    bencher.iter_custom(|runs| (0..runs).map(|_| time_of(phase, compile(&mut timed, &text))).sum())
                });
            }
        }
    }
}

/// The time for one program, as 10,000 different ones go through one compiler in turn.
fn small(criterion: &mut Criterion) {
    let programs: Vec<_> = (0..SMALL_PROGRAMS).map(sources::small).map(shared).collect();
    for level in LEVELS {
        let (mut compiler, mut turn) = (compiler(level, false), programs.iter().cycle());
        criterion.bench_function(&format!("{level:?}/small"), |bencher| {
            bencher.iter(|| turn.next().map(|text| compile(&mut compiler, text)))
        });
    }
}

criterion_group!(benches, huge, small);
criterion_main!(benches);
