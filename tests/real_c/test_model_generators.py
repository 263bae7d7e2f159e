"""CasADi, tl2cgen, m2cgen and SymPy give the same bits with sic-cc as with gcc."""

import functools
import sys
import tempfile
from pathlib import Path

import pytest

from tools import GCC, HERE, LEVELS, SIC_CC, CommandError, run

NEED_NO_HEADERS = [
    "casadi-sx",
    "casadi-mx",
    "casadi-solver",
    "tl2cgen-lightgbm",
    "tl2cgen-xgboost",
    "m2cgen-forest",
    "m2cgen-boosted",
    "m2cgen-svm",
]
UNSHARE = ["unshare", "--map-root-user", "--mount"]
# Threads could add in another order each time.
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def script(name: str) -> list[str | Path]:
    """Each runs in a process of its own, which wrong code may crash."""
    generator, case = name.split("-")
    return [sys.executable, HERE / "generators" / f"with_{generator}.py", case]


@functools.cache
def expected(name: str) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        return run(*script(name), *GCC, cwd=Path(folder), env=ONE_THREAD).splitlines()


def can_hide_files() -> bool:
    try:
        run(*UNSHARE, "true")
    except CommandError:
        return False
    return True


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("name", [*NEED_NO_HEADERS, "sympy-cython"])
def test_generator(name: str, level: str, tmp_path: Path) -> None:
    assert run(*script(name), SIC_CC, LEVELS[level], cwd=tmp_path, env=ONE_THREAD).splitlines() == expected(name)


@pytest.mark.parametrize("name", NEED_NO_HEADERS)
def test_with_no_other_tools(name: str, tmp_path: Path) -> None:
    programs = tmp_path / "bin"
    programs.mkdir()
    (programs / "sic-cc").symlink_to(SIC_CC)
    (programs / "sh").symlink_to("/bin/sh")
    command = [*script(name), "sic-cc", "-O2"]
    if can_hide_files():
        printed = run(*UNSHARE, "sh", HERE / "bare.sh", programs, *command, cwd=tmp_path, env=ONE_THREAD)
    else:
        environment = {**ONE_THREAD, "PATH": str(programs), "SHELL": str(programs / "sh")}
        printed = run(*command, "-nostdlibinc", cwd=tmp_path, env=environment)
    assert printed.splitlines() == expected(name)
