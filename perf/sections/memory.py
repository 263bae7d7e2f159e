"""Peak memory against the budgets in memory-budgets.txt."""

from bench import Bench
from measure import CheckError
from paths import PERF
from report import Goal, megabytes
from workloads import shapes


def budgets(bench: Bench) -> None:
    """Peak memory on the four shapes. Exceeding a budget is a failure."""
    goals = []
    for line in (PERF / "memory-budgets.txt").read_text().splitlines():
        if not line or line.startswith("#"):
            continue
        shape, budget, options = line.split(maxsplit=2)
        source = shapes.twins(shape, bench.size(1_000_000)).si
        peak = bench.race(f"{shape} {options}", {"sic": bench.sic(source, options)}, rounds=1)["sic"].peak_bytes
        size = source.stat().st_size
        subject = f"{shape} {options}: {megabytes(peak)} for {megabytes(size)}"
        goals.append(Goal(subject, peak / size, "at most", float(budget)))
    bench.say("Peak resident memory, as a multiple of the source's size.")
    bench.judge(*goals)
    # On a small source, the compiler's own code outweighs its data.
    if not bench.quick and not all(goal.is_met() for goal in goals):
        raise CheckError("sic is over a budget in perf/memory-budgets.txt")
