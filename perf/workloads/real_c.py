"""SQLite, Lua and zlib, as the slow checks build and drive them."""

import sys

from paths import ROOT

sys.path.append(str(ROOT / "tests" / "real_c"))

from programs import PROGRAMS

__all__ = ["PROGRAMS"]
