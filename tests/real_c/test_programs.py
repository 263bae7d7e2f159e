"""SQLite, Lua and zlib print what gcc's builds print."""

from pathlib import Path

import pytest

from programs import PROGRAMS, Program
from tools import LEVELS, SIC_CC, run


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("program", PROGRAMS, ids=lambda program: program.name)
def test_program(program: Program, level: str, tmp_path: Path) -> None:
    executable = tmp_path / program.name
    run(SIC_CC, LEVELS[level], *program.arguments(), "-o", executable)
    assert run(*program.invocation(executable)).splitlines() == program.expected().splitlines()
