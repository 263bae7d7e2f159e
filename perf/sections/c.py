"""C as the input: sic and tcc are given the very same files."""

import dataclasses
import os
from statistics import geometric_mean

import measure
from bench import AS_SI, OUTPUTS, Bench, Grid, execution, ratios, tcc
from measure import Job
from report import Goal
from sections.code import mean_goal
from sections.throughput import LEVELS, MILLION, ROUNDS
from workloads import generated, generated_c, shapes, sizes
from workloads.real_c import PROGRAMS

# sic-cc's flags for sic's -O1 and -O2.
CC_LEVELS = ["-O0", "-O2"]


def six_programs(bench: Bench) -> None:
    """The six C files of `compile`, through `sic` and tcc."""
    grid: Grid = {}
    for shape in shapes.SHAPES:
        source = shapes.twins(shape, bench.size(MILLION)).c
        grid[shape] = bench.race_builds(shape, {"tcc": tcc(source), **bench.sic_jobs(source, LEVELS)}, ROUNDS)
    for name in generated.CALLS:
        source = generated.twins(name, bench.size(generated.LINES)).c
        grid[name] = bench.race_builds(name, {"tcc": tcc(source, "-lm"), **bench.sic_jobs(source, LEVELS)}, 3 * ROUNDS)
    bench.show_race("C source to executable.", grid, "tcc", speedup=True)
    means = {options: geometric_mean(ratios(grid, "tcc", f"sic {options}")) for options in LEVELS}
    bench.judge(
        Goal("-O1 -j1: times faster than tcc, mean", means["-O1 -j1"], "at least", 2),
        Goal("-O1 -j2: times faster than tcc, mean", means["-O1 -j2"], "at least", 3.3),
        Goal("-O2 -j2: multiple of tcc's time, mean", 1 / means["-O2 -j2"], "at most", 1),
    )


def small(bench: Bench) -> None:
    """Ten lines with <math.h> and <stdio.h>, through `sic-cc` and tcc."""
    source = sizes.ten_lines_with_headers()
    executables = {"tcc": tcc(source, "-lm"), "sic-cc": bench.sic_cc("", source, "-lm")}
    grid = {"executable": bench.race_builds("executable", executables, rounds=201)}
    expected = measure.run(execution(executables["tcc"]).command).stdout
    objects = {"tcc": tcc("-c", source), "sic-cc": bench.sic_cc("-c", source)}
    grid["object"] = bench.race("object", objects, rounds=201)
    assert objects["sic-cc"].product
    linked = OUTPUTS / "linked"
    measure.run(["gcc", objects["sic-cc"].product, "-lm", "-o", linked])
    measure.measure(Job([linked], stdout=expected))
    bench.show_race("Ten lines with two headers.", grid, "tcc", speedup=True)
    multiples = zip(grid, ratios(grid, "sic-cc", "tcc"), strict=True)
    bench.judge(*(Goal(f"To an {kind}: multiple of tcc's time", value, "at most", 1) for kind, value in multiples))


def generators(bench: Bench) -> None:
    """The C that CasADi and tl2cgen write themselves. The first run waits minutes for gcc."""
    compiling: Grid = {}
    running: Grid = {}
    for name, write in generated_c.GENERATORS.items():
        sources = write(bench.size(generated.LINES))
        builds = {
            "tcc": tcc(*sources, "-lm"),
            **{f"sic-cc {level}": on_two_cores(bench.sic_cc(level, *sources, "-lm")) for level in CC_LEVELS},
            **{f"gcc {level}": measure.slow_build(["gcc", level, *AS_SI], *sources) for level in ("-O0", "-O2")},
        }
        compiling[name] = bench.race_builds(f"{name} compile", builds, ROUNDS)
        running[name] = bench.race(f"{name} run", {by: execution(build) for by, build in builds.items()}, rounds=5)
    bench.show_race("Source to executable. sic-cc has two threads.", compiling, "tcc", speedup=False)
    bench.show_race(f"Run time of {generated_c.CALLS:,} calls.", running, "gcc -O2", speedup=False)
    bench.judge(mean_goal(ratios(running, "sic-cc -O2", "gcc -O2"), 1))


def real_programs(bench: Bench) -> None:
    """SQLite, Lua and zlib: build time against tcc, and run time against gcc -O2. The goal for that leaves out zlib."""
    compiling: Grid = {}
    running: Grid = {}
    for program in PROGRAMS[1:] if bench.quick else PROGRAMS:
        name, arguments = program.name, program.arguments()
        builds = {
            "gcc -O2": measure.slow_build(["gcc", "-O2", *AS_SI, *program.flags()], *program.sources()),
            "tcc": tcc(*arguments),
            **{f"sic-cc {level}": on_two_cores(bench.sic_cc(level, *arguments)) for level in CC_LEVELS},
        }
        compiling[name] = bench.race(f"{name} compile", builds, ROUNDS)
        work = 1 if bench.quick else 2
        commands = {by: program.invocation(build.product, work) for by, build in builds.items() if build.product}
        expected = measure.run(commands["gcc -O2"]).stdout
        runs = {by: Job(command, stdout=expected) for by, command in commands.items()}
        running[name] = bench.race(f"{name} run", runs, rounds=5)
    bench.show_race("Source to executable. sic-cc has two threads.", compiling, "tcc", speedup=False)
    bench.show_race("Run time.", running, "gcc -O2", speedup=False)
    worst = max(ratios(compiling, "sic-cc -O2", "tcc"))
    bench.judge(
        Goal("-O2, two threads: multiple of tcc's build time, worst", worst, "at most", 3),
        mean_goal(ratios({name: running[name] for name in running.keys() - {"zlib"}}, "sic-cc -O2", "gcc -O2"), 1.2),
    )


def on_two_cores(job: Job) -> Job:
    """sic-cc takes every core that it may use."""
    cores = sorted(os.sched_getaffinity(0))
    if len(cores) <= 2:
        return job
    return dataclasses.replace(job, command=["taskset", "-c", f"{cores[0]},{cores[1]}", *job.command])
