"""How fast the compiled code runs: the kernels, and the output of real generators."""

from pathlib import Path
from statistics import geometric_mean

import measure
from bench import Bench, Grid, execution, gcc_and_clang, only, ratios, tcc
from paths import PERF
from report import Goal, duration, megabytes
from workloads import generated


def kernel_sources(bench: Bench) -> list[Path]:
    sources = sorted((PERF / "kernels").glob("*.si"))
    return sources[:2] if bench.quick else sources


def kernels(bench: Bench) -> None:
    """Run time of the programs in perf/kernels, bounds checks included, against their C twins."""
    grid: Grid = {}
    for si in kernel_sources(bench):
        c, expected = si.with_suffix(".c"), si.with_suffix(".out").read_bytes()
        builds = {**bench.sic_jobs(si, ["-O1", "-O2"]), "tcc": tcc(c, "-lm"), **gcc_and_clang(c)}
        del builds["clang -O0"]
        builds["wasm -O2"] = bench.sic(si, "-O2 --emit=wasm")
        measure.race(builds, rounds=1)
        runs = {name: execution(build, expected) for name, build in builds.items()}
        # By default Node starts each function in its baseline compiler, and cannot leave that in mid-call.
        runs["wasm -O2, --no-liftoff"] = execution(builds["wasm -O2"], expected, ["--no-liftoff"])
        grid[si.stem] = bench.race(si.stem, runs, rounds=3)

    native = only(grid, ["gcc -O2", "sic -O2", "sic -O1", "clang -O2", "gcc -O0", "tcc"])
    wasm = only(grid, ["sic -O2", "wasm -O2", "wasm -O2, --no-liftoff"])
    bench.show_race("Run time.", native, "gcc -O2", speedup=False)
    bench.show_race("Run time under Node, its start included.", wasm, "sic -O2", speedup=False)
    optimised, plain = ratios(grid, "sic -O2", "gcc -O2"), ratios(grid, "gcc -O0", "sic -O1")
    under_node = ratios(grid, "wasm -O2", "sic -O2")
    bench.judge(
        Goal("-O2: multiple of gcc -O2's time, mean", geometric_mean(optimised), "at most", 1.3),
        Goal("-O2: multiple of gcc -O2's time, worst", max(optimised), "at most", 2),
        Goal("-O1: times faster than gcc -O0, mean", geometric_mean(plain), "over", 1),
        Goal("wasm -O2: multiple of the native time, mean", geometric_mean(under_node), "at most", 1.5),
    )


def real(bench: Bench) -> None:
    """A LightGBM model and a CasADi Jacobian of 200,000 lines. The first run waits minutes for gcc and clang."""
    lines = bench.size(generated.LINES)
    running: Grid = {}
    for name, calls in generated.CALLS.items():
        si, c = generated.twins(name, lines)
        builds = {"tcc": tcc(c, "-lm"), **bench.sic_jobs(si, ["-O1 -j1", "-O2 -j1"]), **gcc_and_clang(c)}
        compiling = bench.race_builds(f"{name} compile", builds)
        running[name] = bench.race(f"{name} run", {by: execution(build) for by, build in builds.items()}, rounds=5)
        rows = (
            [by, duration(built.seconds), megabytes(built.peak_bytes), duration(running[name][by].seconds / calls)]
            for by, built in compiling.items()
        )
        n_lines = si.read_bytes().count(b"\n")
        bench.show(f"`{name}`, {n_lines:,} lines.", ["", "Source to executable", "Peak memory", "One call"], rows)

    code = ratios(running, "sic -O2 -j1", "gcc -O2")
    bench.judge(Goal("-O2 code: multiple of gcc -O2's run time, worst", max(code), "at most", 1.3))
