"""Whether time and memory grow in step with the input."""

import dataclasses
from collections.abc import Callable, Iterable
from pathlib import Path

import measure
from bench import Bench, execution, tcc
from report import Goal, duration, megabytes
from workloads import shapes, sizes, stress, stress_c

# Ten times the input no longer fits the caches, so linear work may cost a little over ten times as much.
LINEAR = 15


def scaling(bench: Bench) -> None:
    """Extreme shapes at two sizes, ten million lines, and a million errors."""
    bench.judge(*stress_shapes(bench, stress.SHAPES, stress.program), *ten_million_lines(bench), million_errors(bench))


def scaling_of_c(bench: Bench) -> None:
    """The extreme shapes as C, and shapes that only C has, at two sizes."""
    bench.judge(*stress_shapes(bench, stress_c.SHAPES, stress_c.program))


def stress_shapes(bench: Bench, names: Iterable[str], program: Callable[[str, int], tuple[Path, bytes]]) -> list[Goal]:
    small, large = bench.size(10_000), bench.size(100_000)
    rows, growths = [], []
    needless_fallbacks = 0
    for shape in names:
        programs = {f"{n:,}": program(shape, n) for n in (small, large)}
        row = [shape]
        for level in ("-O1", "-O2"):
            jobs = {size: bench.sic(source, f"{level} -j1") for size, (source, _) in programs.items()}
            for size, (_, output) in programs.items():
                measure.measure(jobs[size])
                measure.measure(execution(jobs[size], output))
            before, after = bench.race(f"{shape} {level}", jobs, rounds=5).values()
            growths.append(after.seconds / before.seconds)
            row += [duration(before.seconds), f"{duration(after.seconds)} ({growths[-1]:.1f})"]
        fallbacks = bench.count_fallbacks(programs[f"{large:,}"][0])
        needless_fallbacks += 0 if shape == "nested_whiles" else fallbacks
        rows.append([*row, str(fallbacks)])
    header = ["", *(f"{level} {n:,}" for level in ("-O1", "-O2") for n in (small, large)), "-O2 fallbacks"]
    bench.show("Compile time on one thread. In brackets: the growth for ten times the input.", header, rows)
    return [
        Goal("Growth for ten times the input, worst", max(growths), "at most", LINEAR),
        Goal("Functions that fell back, nested loops aside", needless_fallbacks, "at most", 0),
    ]


def ten_million_lines(bench: Bench) -> list[Goal]:
    lines = bench.size(1_000_000)
    si, c = shapes.twins("functions", lines)
    measure.measure(tcc(c))
    output = measure.run(execution(tcc(c)).command).stdout
    jobs = {f"{lines:,}": bench.sic(si, "-j1"), f"{10 * lines:,}": bench.sic(sizes.repeated(lines, 10), "-j1")}
    samples = bench.race("lines", jobs, rounds=3)
    # The longer program was built last.
    measure.measure(execution(jobs[f"{10 * lines:,}"], 10 * output))
    rows = ([size, duration(sample.seconds), megabytes(sample.peak_bytes)] for size, sample in samples.items())
    bench.show("The `functions` workload at -O1 on one thread.", ["Lines", "Time", "Peak memory"], rows)
    short, long = samples.values()
    return [
        Goal("Ten times the lines: growth in time", long.seconds / short.seconds, "at most", 11),
        Goal("Ten times the lines: growth in memory", long.peak_bytes / short.peak_bytes, "at most", 11),
    ]


def million_errors(bench: Bench) -> Goal:
    count = bench.size(1_000_000)
    jobs = {}
    for name, statement in (("clean", "a = a * 3 + b;"), ("names", "a = a * 3 + q;"), ("syntax", "a = a * 3 + +;")):
        job = bench.sic(sizes.repeated_statement(name, statement, count), "-j1")
        jobs[name] = dataclasses.replace(job, status=0 if name == "clean" else 1)
    samples = bench.race("errors", jobs)
    caption = "A clean file, one with an unknown name in every statement, and one with a syntax error in each."
    bench.show_race(caption, {f"{count:,} statements": samples}, "clean", speedup=False)
    worst = max(samples["names"].seconds, samples["syntax"].seconds) / samples["clean"].seconds
    return Goal("A file of errors: multiple of a clean one's time", worst, "at most", 1)
