import shutil
from pathlib import Path

import pytest

from tools import HERE, SIC_CC


def pytest_sessionstart() -> None:
    if not SIC_CC.exists():
        raise pytest.UsageError(f"there is no {SIC_CC}: run `cargo build --release`, or set SIC_CC")


@pytest.fixture
def project(tmp_path: Path) -> Path:
    """A copy of the small project, which a test may change."""
    return Path(shutil.copytree(HERE / "project", tmp_path / "project"))
