#!/usr/bin/env python3
"""SQLite, Lua and zlib, each with a driver. As a script, unpacks them and prints how to build each."""

import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

from tools import GCC, HERE, ROOT, SIC_CC, WORK, run, spelled, write_files, write_whole

DRIVERS = HERE / "drivers"

MANIFEST = """[package]
name = "sources"
edition = "2024"

[dependencies]
{crate} = {{ version = "={version}", default-features = false }}

[workspace]
"""


class Program(NamedTuple):
    name: str
    crate: str
    version: str
    # Where the sources are in the crate, and which of them to compile.
    inside: str
    pattern: str
    defines: list[str]

    def folder(self) -> Path:
        """Downloads the sources, the first time."""
        folder = WORK / self.name
        stamp = folder / f"from-{self.crate}-{self.version}"
        if not stamp.exists():
            with tempfile.TemporaryDirectory() as scratch:
                manifest = MANIFEST.format(crate=self.crate, version=self.version)
                write_files(Path(scratch), {"Cargo.toml": manifest, "src/lib.rs": ""})
                run("cargo", "vendor", "--respect-source-config", cwd=Path(scratch))
                shutil.rmtree(folder, ignore_errors=True)
                shutil.copytree(Path(scratch, "vendor", self.crate, self.inside), folder)
            stamp.touch()
        return folder

    def driver(self) -> Path:
        return DRIVERS / f"{self.name}.c"

    def sources(self) -> list[Path]:
        return [*sorted(self.folder().glob(self.pattern)), self.driver()]

    def flags(self) -> list[str]:
        return [*self.defines, f"-I{self.folder()}"]

    def arguments(self) -> list[str | Path]:
        """What a compiler needs to build it, but for the level and the output."""
        return [*self.flags(), *self.sources(), "-lm"]

    def invocation(self, executable: Path, rounds: int = 1) -> list[str | Path]:
        """It makes a scratch file beside the executable."""
        script = [DRIVERS / "work.lua"] if self.name == "lua" else []
        return [executable, str(rounds), f"{executable}.scratch", *script]

    def expected(self) -> str:
        """What gcc's build prints."""
        answer = self.folder() / "expected.txt"
        newest = max(path.stat().st_mtime for path in (Path(__file__), *DRIVERS.iterdir()))
        if not answer.exists() or answer.stat().st_mtime < newest:
            with tempfile.TemporaryDirectory() as scratch:
                executable = Path(scratch, self.name)
                run(*GCC, *self.arguments(), "-o", executable)
                write_whole(answer, run(*self.invocation(executable)).encode())
        return answer.read_text()


# Without its intrinsics, SQLite has no `__int128`.
SQLITE_DEFINES = ["DISABLE_INTRINSIC", "ENABLE_FTS5", "ENABLE_RTREE", "ENABLE_MATH_FUNCTIONS"]

SQLITE = Program(
    "sqlite", "libsqlite3-sys", "0.41.0", "sqlite3", "sqlite3.c", [f"-DSQLITE_{d}" for d in SQLITE_DEFINES]
)
LUA = Program("lua", "lua-src", "551.1.1", "lua-5.4.9", "*.c", ["-DLUA_USE_LINUX"])
ZLIB = Program("zlib", "libz-sys", "1.1.33", "src/zlib", "*.c", ["-DHAVE_UNISTD_H"])
PROGRAMS = [SQLITE, LUA, ZLIB]


def main() -> None:
    for program in PROGRAMS:
        program.expected()
        executable = program.folder() / program.name
        build = spelled(SIC_CC, "-O2", *program.arguments(), "-o", executable)
        check = f"{spelled(*program.invocation(executable))} | diff - {program.folder() / 'expected.txt'}"
        print(f"{build}\n{check}\n".replace(f"{ROOT}/", ""))


if __name__ == "__main__":
    main()
