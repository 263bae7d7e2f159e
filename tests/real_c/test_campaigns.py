"""Short runs of the two random campaigns."""

import subprocess
import sys

from tools import HERE


def test_csmith() -> None:
    subprocess.run([sys.executable, HERE / "csmith.py", "--count=300"], check=True)


def test_abi() -> None:
    subprocess.run([sys.executable, HERE / "abi.py", "--count=1000"], check=True)
