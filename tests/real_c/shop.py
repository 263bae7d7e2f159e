"""What the tests of builds know about project/."""

import os
from pathlib import Path

from tools import SIC_CC, run

# The compiler is named as a user names it.
ENVIRONMENT = {"CC": SIC_CC.name, "PATH": f"{SIC_CC.parent}{os.pathsep}{os.environ['PATH']}"}
N_SOURCES = 3


def raise_tax(project: Path) -> None:
    """Changes a header that only tax.c includes."""
    (project / "include" / "rates.h").write_text("#define TAX 50\n")


def assert_programs_work(folder: Path, tax: int = 20) -> None:
    for name in ("with_static", "with_shared"):
        assert run(folder / name) == f"corner shop: 2 items, {10 + tax / 10:.2f}\n"
