"""Compile time from source to executable, against C compilers."""

from collections.abc import Iterator
from statistics import geometric_mean

import measure
from bench import OUTPUTS, Bench, Grid, gcc_and_clang, only, ratios, tcc
from measure import CheckError, Job
from report import Goal, megabytes
from workloads import generated, shapes, sizes, styles

MILLION = 1_000_000
# For the headline figures. On a shared machine, a median of seven runs can be 30% off.
ROUNDS = 15
LEVELS = ["-O1 -j1", "-O1 -j2", "-O2 -j1", "-O2 -j2"]


def six_programs(bench: Bench) -> None:
    """Four shapes of million-line program and two real generated files, against tcc."""
    lines = bench.size(MILLION)
    grid: Grid = {}
    n_fallbacks = 0
    for shape in shapes.SHAPES:
        si, c = shapes.twins(shape, lines)
        # One function of a million lines is more than a WebAssembly engine accepts.
        other_outputs = ["-S -j1"] if shape == "giant" else ["-S -j1", "--emit=wasm -j1"]
        builds = {"tcc": tcc(c), **bench.sic_jobs(si, LEVELS + other_outputs)}
        grid[shape] = bench.race_builds(shape, builds, ROUNDS)
        n_fallbacks += bench.count_fallbacks(si)
    wasm = {shape: samples for shape, samples in grid.items() if shape != "giant"}
    real: Grid = {}
    for name in generated.CALLS:
        si, c = generated.twins(name, bench.size(generated.LINES))
        real[name] = bench.race_builds(name, {"tcc": tcc(c, "-lm"), **bench.sic_jobs(si, LEVELS)}, 3 * ROUNDS)
        n_fallbacks += bench.count_fallbacks(si)

    six = only(grid | real, ["tcc", *(f"sic {options}" for options in LEVELS)])
    bench.show_race("Source to executable.", six, "tcc", speedup=True)
    estimate_more_cores(bench, six)
    bench.show_race("NASM text.", only(grid, ["sic -O1 -j1", "sic -S -j1"]), "sic -O1 -j1", speedup=False)
    bench.show_race("WebAssembly.", only(wasm, ["sic -O1 -j1", "sic --emit=wasm -j1"]), "sic -O1 -j1", speedup=False)
    bench.judge(
        *speed_goals(six),
        *(
            Goal(f"{level}, real files: multiple of tcc's memory, worst", most_memory(real, level), "at most", bound)
            for level, bound in (("-O1", 1.25), ("-O2", 3))
        ),
        Goal("-O2: functions that fell back", n_fallbacks, "at most", 0),
        Goal("-S: multiple of the native time, worst", max(ratios(grid, "sic -S -j1", "sic -O1 -j1")), "at most", 2),
        Goal(
            "wasm: multiple of the native time, worst",
            max(ratios(wasm, "sic --emit=wasm -j1", "sic -O1 -j1")),
            "at most",
            1.5,
        ),
    )


def speed_goals(six: Grid) -> Iterator[Goal]:
    for options, mean, worst in (("-O1 -j1", 3, 2.5), ("-O1 -j2", 5, 3.5)):
        speedups = ratios(six, "tcc", f"sic {options}")
        yield Goal(f"{options}: times faster than tcc, mean", geometric_mean(speedups), "at least", mean)
        yield Goal(f"{options}: times faster than tcc, worst", min(speedups), "at least", worst)
    for options, most_mean, most in (("-O2 -j1", 1.3, 2.2), ("-O2 -j2", 0.75, 1.3)):
        multiples = ratios(six, f"sic {options}", "tcc")
        yield Goal(f"{options}: multiple of tcc's time, mean", geometric_mean(multiples), "at most", most_mean)
        yield Goal(f"{options}: multiple of tcc's time, worst", max(multiples), "at most", most)


def most_memory(grid: Grid, level: str) -> float:
    """The largest multiple of tcc's peak, on one thread or two."""
    return max(row[f"sic {level} -j{n}"].peak_bytes / row["tcc"].peak_bytes for row in grid.values() for n in (1, 2))


def estimate_more_cores(bench: Bench, grid: Grid) -> None:
    """Amdahl's law. The serial share is whatever a second thread fails to halve."""
    rows = []
    for level in ("-O1", "-O2"):
        speedup = geometric_mean(ratios(grid, "tcc", f"sic {level} -j1"))
        serial = max(0, 2 * geometric_mean(ratios(grid, f"sic {level} -j2", f"sic {level} -j1")) - 1)
        rows.append([level, f"{serial:.0%}", *(f"{speedup / (serial + (1 - serial) / n):.1f}" for n in (8, 32))])
    bench.show("An estimate of the mean, in times faster than tcc.", ["", "Serial share", "8 cores", "32 cores"], rows)


def small(bench: Bench) -> None:
    """A ten-line program, and a batch of small files."""
    si, c = sizes.ten_lines()
    one = {"ten lines": bench.race_builds("ten lines", {"tcc": tcc(c), "sic": bench.sic(si, "")}, rounds=201)}
    bench.show_race("One small program.", one, "tcc", speedup=True)

    files = sizes.batch(bench.size(2_000))
    workload = f"{len(files):,} files"
    arguments = OUTPUTS / "tcc-arguments"
    by_tcc, by_sic = OUTPUTS / "batch-tcc", OUTPUTS / "batch-sic"
    arguments.write_text("".join(f"{c}\0-o\0{by_tcc / c.stem}\0" for _, c in files))
    each = 'mkdir "$0" && xargs -0 -n 3 -a "$1" tcc -w'
    jobs = {"tcc": Job(["sh", "-c", each, by_tcc, arguments], by_tcc)}
    for name, options in (("sic -j1", ["-j1"]), ("sic", [])):
        jobs[name] = Job([bench.sic_path, *options, "--out-dir", by_sic, *(si for si, _ in files)], by_sic)
    many = {workload: bench.race(workload, jobs)}
    for si, _ in files:
        if measure.run([by_sic / si.stem]).stdout != measure.run([by_tcc / si.stem]).stdout:
            raise CheckError(f"{si} and its twin print different things")
    bench.show_race("One call of sic, against tcc once for each file.", many, "tcc", speedup=True)
    bench.judge(
        Goal("Ten lines: times faster than tcc", ratios(one, "tcc", "sic")[0], "over", 1),
        Goal("Batch: times faster than tcc", ratios(many, "tcc", "sic")[0], "at least", 5),
    )


def table(bench: Bench) -> None:
    """Constant tables of ten million doubles, and of a million structs."""
    count = bench.size(10 * MILLION)
    si, c = sizes.table(count)
    workload = f"{count:,} doubles"
    samples = bench.race_builds(workload, {"tcc": tcc(c), **bench.sic_jobs(si, ["-j1"])}, rounds=3)
    nodes_si, nodes_c = sizes.struct_table(count // 10)
    nodes = f"{count // 10:,} structs"
    builds = {"tcc": tcc(nodes_c), **bench.sic_jobs(nodes_si, ["-j1"])}
    grid = {workload: samples, nodes: bench.race_builds(nodes, builds, rounds=3)}
    bench.show_race("Source to executable.", grid, "tcc", speedup=True)
    tables = {"doubles": si, "structs": nodes_si}
    both = bench.race("both tables", {name: bench.sic(source, "-j1") for name, source in tables.items()})
    speed = {name: source.stat().st_size / both[name].seconds for name, source in tables.items()}
    bench.say(", and ".join(f"{megabytes(int(speed[name]))} a second for {name}" for name in tables) + ".")
    source_and_data, peak = si.stat().st_size + 8 * count, samples["sic -j1"].peak_bytes
    bench.say(f"Peak memory is {megabytes(peak)}, for {megabytes(source_and_data)} of source and data.")
    bench.judge(
        Goal("Times faster than tcc", ratios(grid, "tcc", "sic -j1")[0], "over", 1),
        Goal("Peak memory over source plus data", peak / source_and_data, "at most", 2),
        Goal("Bytes a second: structs over doubles", speed["structs"] / speed["doubles"], "at least", 1),
    )


def layouts(bench: Bench) -> None:
    """The `functions` workload with CRLF, heavy comments, 40-character names, and on one line."""
    lines = bench.size(MILLION)
    grid: Grid = {}
    for style in styles.STYLES:
        si, c = styles.twins(style, lines)
        grid[style] = bench.race_builds(style, {"tcc": tcc(c), **bench.sic_jobs(si, ["-O1 -j1", "-O1 -j2"])}, ROUNDS)
    bench.show_race(f"Source to executable, {lines:,} lines before the change.", grid, "tcc", speedup=True)
    worst = min(ratios(grid, "tcc", "sic -O1 -j1"))
    bench.judge(Goal("-O1, one thread: times faster than tcc, worst", worst, "at least", 2.5))


def others(bench: Bench) -> None:
    """The four shapes against gcc and clang, at a size that they can finish."""
    lines = bench.size(20_000)
    grid: Grid = {}
    for shape in shapes.SHAPES:
        si, c = shapes.twins(shape, lines)
        builds = {"tcc": tcc(c), **bench.sic_jobs(si, ["-O1 -j1", "-O2 -j1"]), **gcc_and_clang(c)}
        grid[shape] = bench.race_builds(shape, builds)
    bench.show_race(f"Source to executable, {lines:,} lines.", grid, "sic -O1 -j1", speedup=False)
