"""The compiler under test, the reference, and running commands."""

import itertools
import os
import shlex
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
# What is kept between runs.
WORK = ROOT / "target" / "real-c"

# Absolute, since builds change folder. A link is not followed, since the name may choose the command.
_NAMED = os.environ.get("SIC_CC") or str(ROOT / "target" / "release" / "sic-cc")
SIC_CC = Path(os.path.abspath(shutil.which(_NAMED) or _NAMED))
SIC = SIC_CC.with_name("sic")
# The flag that asks sic-cc for each of sic's levels. Its `-O1` would give -O2.
LEVELS = {"O1": "-O0", "O2": "-O2"}

# These flags give C the meaning that sic gives it.
AS_SIC = ["-w", "-fwrapv", "-fno-strict-aliasing", "-ffp-contract=off"]
GCC = ["gcc", "-O0", *AS_SIC]

# It only ends a hang.
TIME_LIMIT = 600.0


class CommandError(Exception):
    """A command failed, or did not end."""


def run(
    *command: str | Path,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stdin: str = "",
    limit: float = TIME_LIMIT,
) -> str:
    """Gives what the command prints. `env` adds to the environment."""
    try:
        done = subprocess.run(
            command,
            cwd=cwd,
            env={**os.environ, **(env or {})},
            input=stdin.encode(),
            capture_output=True,
            timeout=limit,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise CommandError(f"`{spelled(*command)}` did not end in {limit:g} s") from None
    out, errors = (stream.decode(errors="backslashreplace") for stream in (done.stdout, done.stderr))
    if done.returncode:
        raise CommandError(f"`{spelled(*command)}` ended with status {done.returncode}\n{out[-2000:]}{errors[-6000:]}")
    return out


def assert_same_as_gcc(folder: Path, arguments: Sequence[str | Path], stdin: str = "") -> None:
    """Builds a program with gcc, and with sic-cc at each level. All must print the same."""

    def lines(*compiler: str | Path) -> list[str]:
        run(*compiler, *arguments, "-o", "program", cwd=folder)
        return run(folder / "program", stdin=stdin).splitlines()

    expected = lines(*GCC)
    assert expected
    for flag in LEVELS.values():
        for number, (ours, theirs) in enumerate(itertools.zip_longest(lines(SIC_CC, flag), expected), 1):
            assert ours == theirs, f"line {number} is {ours!r} with {flag}, and {theirs!r} with gcc; see {folder}"


def spelled(*command: str | Path) -> str:
    return shlex.join(map(str, command))


def write_files(folder: Path, files: Mapping[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def write_whole(path: Path, data: bytes) -> None:
    """Neither an interrupted run nor a second one may see half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.{os.getpid()}.partial")
    partial.write_bytes(data)
    partial.replace(path)
