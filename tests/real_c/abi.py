#!/usr/bin/env python3
"""Checks that sic-cc, at both its levels, calls and is called by gcc and clang, over random signatures."""

import argparse
import multiprocessing
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import abi_signatures
from tools import HERE, LEVELS, SIC_CC, WORK, CommandError, run, write_files

FAILURES = WORK / "abi-failures"
BATCH = 50

SIC = {f"sic-{level}": [str(SIC_CC), flag] for level, flag in LEVELS.items()}
# Optimised code relies on more of the convention, such as who widens a `char`.
COMPILERS = {"gcc": ["gcc", "-O1", "-Wno-psabi"], "clang": ["clang", "-O1"], **SIC}


class Result(NamedTuple):
    # The seeds that gcc itself gets wrong, and those where clang differs or errs, which need only suit gcc.
    dropped: set[int]
    disputed: set[int]
    failures: dict[int, str]


def faults(folder: Path, caller: str, callee: str) -> dict[int, str]:
    """The first complaint about each seed."""
    run("gcc", f"caller-{caller}.o", f"callee-{callee}.o", "checks.o", "-o", "program", cwd=folder)
    lines = (line.partition(" ") for line in reversed(run(folder / "program").splitlines()))
    return {int(seed): f"{caller} calls {callee}: {complaint}" for seed, _, complaint in lines}


def compare(folder: Path) -> Result:
    run("gcc", "-c", HERE / "drivers" / "abi.c", "-o", "checks.o", cwd=folder)
    for name, command in COMPILERS.items():
        for side in ("caller", "callee"):
            run(*command, "-w", "-c", f"{side}.c", "-o", f"{side}-{name}.o", cwd=folder)
    dropped = set(faults(folder, "gcc", "gcc"))
    with_clang = (("gcc", "clang"), ("clang", "gcc"), ("clang", "clang"))
    disputed = {seed for pair in with_clang for seed in faults(folder, *pair)} - dropped
    failures: dict[int, str] = {}
    for sic in SIC:
        for other, excused in (("clang", dropped | disputed), ("gcc", dropped)):
            for pair in ((sic, other), (other, sic)):
                failures |= {seed: text for seed, text in faults(folder, *pair).items() if seed not in excused}
    return Result(dropped, disputed, failures)


def check(seeds: range) -> Result:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_files(folder, abi_signatures.files(seeds))
        try:
            result = compare(folder)
        except CommandError as error:
            result = Result(set(), set(), {seeds.start: f"its whole batch failed: {error}"})
        if result.failures:
            shutil.copytree(folder, FAILURES / str(seeds.start), dirs_exist_ok=True)
    return result


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1000, help="how many signatures; default: 1000")
    parser.add_argument("--first-seed", type=int, default=0, metavar="SEED")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="default: one for each core")
    options = parser.parse_args()

    seeds = range(options.first_seed, options.first_seed + options.count)
    batches = [seeds[start : start + BATCH] for start in range(0, len(seeds), BATCH)]
    n_dropped = n_disputed = n_failed = 0
    with multiprocessing.Pool(options.jobs) as pool:
        for batch, result in zip(batches, pool.imap(check, batches), strict=True):
            for seed, text in sorted(result.failures.items()):
                print(f"seed {seed}, in {FAILURES / str(batch.start)}: {text}", flush=True)
            n_dropped += len(result.dropped)
            n_disputed += len(result.disputed)
            n_failed += len(result.failures)
    print(f"{len(seeds)} signatures: {n_failed} failed, {n_disputed} tried only with gcc, {n_dropped} wrong in gcc")
    # Many wrong in gcc would mean that the checks themselves are wrong.
    return 1 if n_failed or n_dropped > 1 + len(seeds) // 20 else 0


if __name__ == "__main__":
    sys.exit(main())
