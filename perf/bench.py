"""What every section works with: the compilers, the sizes, and a place for its results."""

import dataclasses
import json
import statistics
from collections.abc import Iterable, Sequence
from pathlib import Path

import measure
import report
from measure import Job, Sample
from paths import CACHE, PERF

OUTPUTS = CACHE / "outputs"

# These flags give C the meaning that Si has.
AS_SI = ["-w", "-fwrapv", "-ffp-contract=off"]

# For each workload, each contender's sample.
Grid = dict[str, dict[str, Sample]]


class Bench:
    """Runs one section. `samples`, `goals` and `markdown` are what is saved of it."""

    def __init__(self, sic: Path, quick: bool) -> None:
        self.sic_path = sic
        self.quick = quick
        self.samples: Grid = {}
        self.goals: list[report.Goal] = []
        self.markdown: list[str] = []
        OUTPUTS.mkdir(parents=True, exist_ok=True)

    def size(self, full: int) -> int:
        return full // 50 if self.quick else full

    def sic(self, source: Path, options: str) -> Job:
        suffix = ".wasm" if "wasm" in options else ".asm" if "-S" in options else ""
        product = OUTPUTS / ("sic" + options.replace(" ", "") + suffix)
        return Job([self.sic_path, *options.split(), source, "-o", product], product)

    def sic_cc(self, options: str, *inputs: str | Path) -> Job:
        product = OUTPUTS / ("sic-cc" + options.replace(" ", ""))
        return Job([self.sic_path.with_name("sic-cc"), *options.split(), *inputs, "-o", product], product)

    def sic_jobs(self, source: Path, option_sets: Iterable[str]) -> dict[str, Job]:
        return {f"sic {options}": self.sic(source, options) for options in option_sets}

    def race(self, workload: str, jobs: dict[str, Job], rounds: int = 7) -> dict[str, Sample]:
        self.samples[workload] = measure.race(jobs, 1 if self.quick else rounds)
        return self.samples[workload]

    def race_builds(self, workload: str, builds: dict[str, Job], rounds: int = 7) -> dict[str, Sample]:
        """Races compilers, then checks that every program built prints what the first one does."""
        samples = self.race(workload, builds, rounds)
        first, *others = (execution(build) for build in builds.values() if "-S" not in build.command)
        expected = measure.run(first.command).stdout
        for job in others:
            measure.measure(dataclasses.replace(job, stdout=expected))
        return samples

    def count_fallbacks(self, source: Path) -> int:
        """How many functions exhaust a work budget at -O2."""
        timings = measure.run(self.sic(source, "-O2 --time-passes=json").command).stderr
        return len(json.loads(timings)["fallbacks"])

    def say(self, markdown: str) -> None:
        self.markdown.append(markdown)
        print(markdown, end="\n\n", flush=True)

    def show(self, caption: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
        self.say(caption)
        self.say(report.table(header, rows))

    def show_race(self, caption: str, grid: Grid, baseline: str, *, speedup: bool) -> None:
        """Each time with its ratio to the baseline's, and the geometric mean of the ratios."""
        names = list(next(iter(grid.values())))
        columns = [ratios(grid, baseline, name) if speedup else ratios(grid, name, baseline) for name in names]
        rows = []
        for i, (workload, samples) in enumerate(grid.items()):
            cells = [
                report.duration(samples[name].seconds) + ("" if name == baseline else f" ({column[i]:.2f})")
                for name, column in zip(names, columns, strict=True)
            ]
            rows.append([workload, *cells])
        if len(grid) > 1:
            rows.append(["geometric mean", *(f"{statistics.geometric_mean(column):.2f}" for column in columns)])
        meaning = f"times faster than {baseline}" if speedup else f"multiple of {baseline}'s time"
        self.show(f"{caption} In brackets: {meaning}.", ["", *names], rows)

    def judge(self, *goals: report.Goal) -> None:
        self.goals += goals
        self.say(report.goal_table(goals))


def tcc(*arguments: str | Path) -> Job:
    return Job(["tcc", "-w", *arguments, "-o", OUTPUTS / "tcc"], OUTPUTS / "tcc")


def gcc_and_clang(source: Path) -> dict[str, Job]:
    return {
        f"{compiler} {level}": measure.slow_build([compiler, level, *AS_SI], source)
        for compiler in ("gcc", "clang")
        for level in ("-O0", "-O2")
    }


def execution(build: Job, stdout: bytes | None = None, node_options: Sequence[str] = ()) -> Job:
    """Running what `build` writes."""
    assert build.product
    if build.product.suffix == ".wasm":
        return Job(["node", "--no-warnings", *node_options, PERF / "wasi.mjs", build.product], stdout=stdout)
    return Job([build.product], stdout=stdout)


def ratios(grid: Grid, numerator: str, denominator: str) -> list[float]:
    """One contender's time over another's, for each workload."""
    return [samples[numerator].seconds / samples[denominator].seconds for samples in grid.values()]


def only(grid: Grid, names: list[str]) -> Grid:
    return {workload: {name: samples[name] for name in names} for workload, samples in grid.items()}
