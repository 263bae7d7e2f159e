"""How fast the compiled code runs: three sets of programs with C twins, and the output of real generators."""

from pathlib import Path
from statistics import geometric_mean

import measure
from bench import Bench, Grid, execution, gcc_and_clang, only, ratios, tcc
from measure import Job
from paths import PERF
from report import Goal, duration, megabytes
from workloads import generated


def kernel_sources(bench: Bench, folder: str = "kernels") -> list[Path]:
    sources = sorted((PERF / folder).glob("*.si"))
    return sources[:2] if bench.quick else sources


def optimised_builds(bench: Bench, si: Path) -> dict[str, Job]:
    """The builds of a program and its C twin that every set compares. sic-cc's is left out if there is no sic-cc."""
    c = si.with_suffix(".c")
    builds = {"gcc -O2": gcc_and_clang(c)["gcc -O2"], "sic -O2": bench.sic(si, "-O2")}
    if bench.sic_path.with_name("sic-cc").exists():
        builds["sic-cc -O2"] = bench.sic_cc("-O2", c, "-lm")
    return builds


def checked_runs(si: Path, builds: dict[str, Job]) -> dict[str, Job]:
    """Makes the builds, and gives the jobs that run them and check what they print."""
    measure.race(builds, rounds=1)
    expected = si.with_suffix(".out").read_bytes()
    return {name: execution(build, expected) for name, build in builds.items()}


def race_set(bench: Bench, folder: str) -> list[float]:
    """Times and shows the programs of a folder. Gives sic -O2's time for each, as a multiple of gcc -O2's."""
    grid = {
        si.stem: bench.race(si.stem, checked_runs(si, optimised_builds(bench, si)), rounds=3)
        for si in kernel_sources(bench, folder)
    }
    bench.show_race("Run time.", grid, "gcc -O2", speedup=False)
    return ratios(grid, "sic -O2", "gcc -O2")


def mean_goal(multiples: list[float], bound: float) -> Goal:
    return Goal("-O2: multiple of gcc -O2's time, mean", geometric_mean(multiples), "at most", bound)


def worst_goal(multiples: list[float], bound: float) -> Goal:
    return Goal("-O2: multiple of gcc -O2's time, worst", max(multiples), "at most", bound)


def kernels(bench: Bench) -> None:
    """Run time of the programs in perf/kernels, bounds checks included, against their C twins."""
    grid: Grid = {}
    for si in kernel_sources(bench):
        c = si.with_suffix(".c")
        builds = {**optimised_builds(bench, si), "sic -O1": bench.sic(si, "-O1")}
        builds |= {name: gcc_and_clang(c)[name] for name in ("clang -O2", "gcc -O0")}
        builds["tcc"] = tcc(c, "-lm")
        builds["wasm -O2"] = bench.sic(si, "-O2 --emit=wasm")
        runs = checked_runs(si, builds)
        # By default Node starts each function in its baseline compiler, and cannot leave that in mid-call.
        runs["wasm -O2, --no-liftoff"] = execution(builds["wasm -O2"], runs["wasm -O2"].stdout, ["--no-liftoff"])
        grid[si.stem] = bench.race(si.stem, runs, rounds=3)

    native = only(grid, [name for name in next(iter(grid.values())) if not name.startswith("wasm")])
    wasm = only(grid, ["sic -O2", "wasm -O2", "wasm -O2, --no-liftoff"])
    bench.show_race("Run time.", native, "gcc -O2", speedup=False)
    bench.show_race("Run time under Node, its start included.", wasm, "sic -O2", speedup=False)
    optimised, plain = ratios(grid, "sic -O2", "gcc -O2"), ratios(grid, "gcc -O0", "sic -O1")
    under_node = ratios(grid, "wasm -O2", "sic -O2")
    bench.judge(
        mean_goal(optimised, 0.95),
        worst_goal(optimised, 1.3),
        Goal("-O1: times faster than gcc -O0, mean", geometric_mean(plain), "over", 1),
        Goal("wasm -O2: multiple of the native time, mean", geometric_mean(under_node), "at most", 1.5),
    )


def everyday(bench: Bench) -> None:
    """Likewise for perf/everyday: small loops, each of which needs one common optimisation."""
    multiples = race_set(bench, "everyday")
    bench.judge(mean_goal(multiples, 1.25), worst_goal(multiples, 2))


def untuned(bench: Bench) -> None:
    """Likewise for perf/untuned: ordinary programs that the optimiser is never tuned for."""
    bench.judge(mean_goal(race_set(bench, "untuned"), 1.15))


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
    bench.judge(mean_goal(code, 1), worst_goal(code, 1.3))
