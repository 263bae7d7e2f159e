"""Csmith's program for each seed, and gcc's answer. Making them is most of a campaign's work, so they are kept."""

import gzip
import hashlib
import random
import signal
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from tools import GCC, WORK, run, write_whole

CACHE = WORK / "csmith"
INCLUDE = "-I/usr/include/csmith"

# Processor time, so that a busy machine skips no more programs than an idle one.
CPU_SECONDS = 0.05
# A shorter program does next to nothing, and a longer one costs as much as ten others.
SIZES = range(3_000, 150_000)

# How often each feature is on.
FEATURES = {
    "bitfields": 0.75,
    "packed-struct": 0.5,
    "unions": 0.6,
    "volatiles": 0.5,
    "jumps": 0.8,
    "pointers": 0.85,
    "arrays": 0.9,
    "consts": 0.7,
    "inline-function": 0.3,
}
LIMITS = {
    "funcs": (2, 8),
    "block-depth": (2, 4),
    "block-size": (3, 5),
    "expr-complexity": (3, 10),
    "array-dim": (1, 3),
    "array-len-per-dim": (3, 6),
    "pointer-depth": (2, 3),
    "struct-fields": (3, 10),
}


class Case(NamedTuple):
    text: str
    answer: str


def options(seed: int) -> list[str]:
    rng = random.Random(seed)
    features = [f"--{name}" if rng.random() < share else f"--no-{name}" for name, share in FEATURES.items()]
    limits = [word for name, bounds in LIMITS.items() for word in (f"--max-{name}", str(rng.randint(*bounds)))]
    return ["--seed", str(seed), "--concise", "--no-builtins", *features, *limits]


def case(seed: int) -> Case | None:
    """Nothing, if the seed gives no usable program."""
    arguments = options(seed)
    path = CACHE / f"{seed}-{hashlib.sha256(' '.join(arguments).encode()).hexdigest()[:8]}.gz"
    if not path.exists():
        made = make(arguments)
        write_whole(path, gzip.compress((made.answer + made.text).encode() if made else b"", compresslevel=6))
    answer, newline, text = gzip.decompress(path.read_bytes()).decode().partition("\n")
    return Case(text, answer + newline) if text else None


def make(arguments: list[str]) -> Case | None:
    with tempfile.TemporaryDirectory() as name:
        # Csmith leaves a file in the current folder.
        folder = Path(name)
        text = run("csmith", *arguments, cwd=folder)
        if len(text) not in SIZES:
            return None
        run(*GCC, INCLUDE, "-x", "c", "-", "-o", folder / "program", stdin=text)
        done = subprocess.run([folder / "program"], capture_output=True, text=True, preexec_fn=set_alarm, check=False)
    return Case(text, done.stdout) if done.returncode == 0 else None


def set_alarm() -> None:
    signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
