"""Timing commands against each other."""

import functools
import hashlib
import json
import shlex
import shutil
import statistics
import subprocess
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from paths import CACHE, PERF, is_fresh

# A command that has used this much of a race is not run again.
ENOUGH_SECONDS = 30.0


class CheckError(Exception):
    """A command failed, a program printed the wrong thing, or a budget was exceeded."""


class Sample(NamedTuple):
    seconds: float
    peak_bytes: int


@dataclass(frozen=True)
class Job:
    """A command to measure."""

    command: list[str | Path]
    # The file or folder that it writes. It is removed before each run, so that no run pays for replacing it.
    product: Path | None = None
    status: int = 0
    # What it must print, if that is known.
    stdout: bytes | None = None
    # For a build that is too slow to repeat: the file that holds its sample from an earlier run.
    memo: Path | None = None


def race(jobs: dict[str, Job], rounds: int) -> dict[str, Sample]:
    """Runs the jobs in turn, so that a change in the machine's load touches all alike. Gives each one's median."""
    samples: dict[str, list[Sample]] = {name: [] for name in jobs}
    for _ in range(rounds):
        for name, job in jobs.items():
            if sum(sample.seconds for sample in samples[name]) < ENOUGH_SECONDS:
                samples[name].append(recall(job, job.memo) if job.memo else measure(job))
    return {
        name: Sample(statistics.median(run.seconds for run in runs), max(run.peak_bytes for run in runs))
        for name, runs in samples.items()
    }


def race_in_process(timers: Mapping[str, Callable[[], float]], rounds: int, count: int) -> dict[str, Sample]:
    """As `race`, for functions that each do `count` of something and give the seconds. Gives the time for one."""
    times: dict[str, list[float]] = {name: [] for name in timers}
    for _ in range(rounds):
        for name, timer in timers.items():
            times[name].append(timer())
    return {name: Sample(statistics.median(runs) / count, peak_bytes=0) for name, runs in times.items()}


def measure(job: Job) -> Sample:
    if job.product and job.product.is_dir():
        shutil.rmtree(job.product)
    elif job.product:
        job.product.unlink(missing_ok=True)
    report = CACHE / "stopwatch.txt"
    stdout = run([stopwatch(), report, *job.command], job.status).stdout
    if job.stdout is not None and stdout != job.stdout:
        raise CheckError(f"`{spelled(job.command)}` printed {stdout[:200]!r}, not {job.stdout[:200]!r}")
    seconds, peak_bytes = report.read_text().split()
    return Sample(float(seconds), int(peak_bytes))


def recall(job: Job, memo: Path) -> Sample:
    if not (memo.exists() and job.product and job.product.exists()):
        print(f"building once: {spelled(job.command)}", file=sys.stderr)
        memo.write_text(json.dumps(measure(job)))
    return Sample(*json.loads(memo.read_text()))


def slow_build(compiler: list[str], *sources: Path) -> Job:
    """A C build that is measured once for each set of sources, command, compiler version and processor."""
    text = b"".join(source.read_bytes() for source in sources)
    key = hashlib.sha256(text + repr((compiler, version(compiler[0]), processor())).encode())
    product = CACHE / "slow-builds" / f"{sources[0].stem}-{key.hexdigest()[:16]}"
    product.parent.mkdir(exist_ok=True)
    return Job([*compiler, *sources, "-o", product, "-lm"], product, memo=product.with_suffix(".json"))


def run(command: list[str | Path], status: int = 0) -> subprocess.CompletedProcess[bytes]:
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if done.returncode != status:
        problem = done.stderr[:2000].decode(errors="replace")
        raise CheckError(f"`{spelled(command)}` ended with status {done.returncode}\n{problem}")
    return done


def spelled(command: list[str | Path]) -> str:
    return shlex.join(map(str, command))


@functools.cache
def stopwatch() -> Path:
    source, program = PERF / "stopwatch.c", CACHE / "stopwatch"
    if not is_fresh(program, [source]):
        run(["cc", "-O2", source, "-o", program])
    return program


@functools.cache
def version(program: str) -> str:
    return run([program, "-v" if program == "tcc" else "--version"]).stdout.decode().splitlines()[0]


def processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    return next(line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
