"""The cache of generated programs."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from paths import INPUTS, is_fresh


class Twins(NamedTuple):
    """One program in both languages."""

    si: Path
    c: Path


def write_whole(path: Path, text: str) -> Path:
    """An interrupted run must not leave half a file that looks fresh."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    partial.write_bytes(text.encode())
    return partial.replace(path)


def cached(name: str, makers: list[Path], generate: Callable[[], str]) -> Path:
    """The file `name`, generated again if any of `makers` has changed."""
    path = INPUTS / name
    return path if is_fresh(path, makers) else write_whole(path, generate())


def cached_twins(stem: str, makers: list[Path], generate: Callable[[], tuple[str, str]]) -> Twins:
    twins = Twins(INPUTS / f"{stem}.si", INPUTS / f"{stem}.c")
    if not all(is_fresh(path, makers) for path in twins):
        print(f"generating {stem}", file=sys.stderr)
        for path, text in zip(twins, generate(), strict=True):
            write_whole(path, text)
    return twins
