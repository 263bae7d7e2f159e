#!/usr/bin/env python3
"""Compares sic-cc at both its levels with gcc, on programs from Csmith."""

import argparse
import collections
import functools
import multiprocessing
import os
import sys
import tempfile
from pathlib import Path
from typing import Literal

from csmith_cache import INCLUDE, case
from tools import AS_SIC, LEVELS, SIC_CC, WORK, CommandError, run

FAILURES = WORK / "csmith-failures"
# gcc's build took under 50 ms.
RUN_LIMIT = 20.0
# One seed in this many is also compiled for this processor, which is x86-64-v3 wherever that can run.
NATIVE_SHARE = 2

Verdict = Literal["agreed", "cached", "skipped", "disputed", "failed"]


def outcome(source: Path, *compiler: str | Path) -> str:
    """What the program prints, or why it printed nothing."""
    executable = source.with_suffix("")
    try:
        run(*compiler, INCLUDE, source.name, "-o", executable.name, "-lm", cwd=source.parent, limit=120)
        return run(executable, limit=RUN_LIMIT)
    except CommandError as error:
        return str(error)


def check(seed: int, fill: bool) -> Verdict:
    program = case(seed)
    if program is None:
        return "skipped"
    if fill:
        return "cached"
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, f"seed{seed}.c")
        source.write_text(program.text)
        settings = [*LEVELS.values(), *(["-O2 -march=native"] if seed % NATIVE_SHARE == 0 else [])]
        outcomes = {flags: outcome(source, SIC_CC, "-w", *flags.split()) for flags in settings}
        wrong = {flag: text for flag, text in outcomes.items() if text != program.answer}
        if not wrong:
            return "agreed"
        # A few of Csmith's programs depend on what C leaves open. That is the excuse only if clang is on sic's side.
        is_disputed = set(wrong.values()) == {outcome(source, "clang", "-O0", *AS_SIC)}
    verdict: Verdict = "disputed" if is_disputed else "failed"
    FAILURES.mkdir(parents=True, exist_ok=True)
    kept = FAILURES / source.name
    kept.write_text(f"{program.text}// gcc: {program.answer}")
    details = "".join(f"  {flag}: {text.strip()[:1500]}\n" for flag, text in wrong.items())
    print(f"{verdict}: {SIC_CC.name} {INCLUDE} {kept}\n  gcc: {program.answer}{details}", end="", flush=True)
    return verdict


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=300, help="how many programs must agree; default: 300")
    parser.add_argument("--first-seed", type=int, default=0, metavar="SEED")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="default: one for each core")
    parser.add_argument("--max-failures", type=int, default=10, metavar="N", help="stop after these; default: 10")
    parser.add_argument("--fill", action="store_true", help="only fill the cache, which needs no sic-cc")
    options = parser.parse_args()

    tally: collections.Counter[Verdict] = collections.Counter()
    seed = options.first_seed
    with multiprocessing.Pool(options.jobs) as pool:
        while tally["failed"] < options.max_failures:
            missing = options.count - tally["agreed"] - tally["cached"] - tally["failed"]
            if missing <= 0:
                break
            seeds = range(seed, seed + min(missing, 10 * options.jobs))
            tally.update(pool.imap_unordered(functools.partial(check, fill=options.fill), seeds))
            if seed // 1000 != seeds.stop // 1000:
                print(f"at seed {seeds.stop}: {summary(tally)}", flush=True)
            seed = seeds.stop
    print(f"seeds {options.first_seed} to {seed - 1}: {summary(tally)}")
    return 1 if tally["failed"] else 0


def summary(tally: collections.Counter[Verdict]) -> str:
    return ", ".join(f"{count} {verdict}" for verdict, count in sorted(tally.items()))


if __name__ == "__main__":
    sys.exit(main())
