"""Make, CMake and ccache accept CC=sic-cc."""

import shutil
from pathlib import Path

import pytest

from shop import ENVIRONMENT, N_SOURCES, assert_programs_work, raise_tax
from tools import SIC_CC, run


def object_times(folder: Path) -> dict[Path, int]:
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*.o")}


def check_build(project: Path, folder: Path, *build: str | Path) -> None:
    """Builds from nothing, and again after a header has changed."""
    run(*build, cwd=folder, env=ENVIRONMENT)
    assert_programs_work(folder)
    assert "Library soname: [libshop.so.1]" in run("readelf", "-d", folder / "libshop.so")
    assert "Shared library: [libshop.so.1]" in run("readelf", "-d", folder / "with_shared")
    assert "libshop" not in run("readelf", "-d", folder / "with_static")

    before = object_times(folder)
    raise_tax(project)
    run(*build, cwd=folder, env=ENVIRONMENT)
    assert_programs_work(folder, tax=50)
    rebuilt = {path.name.partition(".")[0] for path, time in object_times(folder).items() if time != before[path]}
    assert rebuilt == {"tax"}


def test_make(project: Path) -> None:
    check_build(project, project, "make", "-j2")
    assert_programs_work(project.rename(project.with_name("moved")), tax=50)


def test_make_survives_the_loss_of_a_header(project: Path) -> None:
    run("make", cwd=project, env=ENVIRONMENT)
    (project / "include" / "rates.h").unlink()
    source = project / "tax.c"
    source.write_text(source.read_text().replace('#include "rates.h"', "#define TAX 50"))
    run("make", cwd=project, env=ENVIRONMENT)
    assert_programs_work(project, tax=50)


@pytest.mark.parametrize(("generator", "kind"), [("Unix Makefiles", "Debug"), ("Ninja", "Release")])
def test_cmake(generator: str, kind: str, project: Path, tmp_path: Path) -> None:
    build = tmp_path / "build"
    run("cmake", "-S", project, "-B", build, "-G", generator, f"-DCMAKE_BUILD_TYPE={kind}", env=ENVIRONMENT)
    assert f"CMAKE_C_COMPILER:FILEPATH={SIC_CC}\n" in (build / "CMakeCache.txt").read_text()
    check_build(project, build, "cmake", "--build", ".")
    run("cmake", "--install", build, "--prefix", tmp_path / "installed")
    shutil.rmtree(build)
    assert run(tmp_path / "installed" / "bin" / "with_shared") == "corner shop: 2 items, 15.00\n"


def test_cmake_finds_system_libraries(tmp_path: Path) -> None:
    """On Debian it needs the folders that it reads from the linker's command, in the compiler's `-v`."""
    lists = "cmake_minimum_required(VERSION 3.20)\nproject(probe C)\nfind_library(MATH m REQUIRED)\n"
    (tmp_path / "CMakeLists.txt").write_text(lists)
    run("cmake", "-S", tmp_path, "-B", tmp_path / "build", env=ENVIRONMENT)


@pytest.mark.parametrize("mode", ["direct", "preprocessed"])
def test_ccache(mode: str, project: Path, tmp_path: Path) -> None:
    environment = {
        **ENVIRONMENT,
        "CC": f"ccache {SIC_CC.name}",
        "CCACHE_DIR": str(tmp_path / "cache"),
        "CCACHE_CONFIGPATH": str(tmp_path / "no.conf"),
        "CCACHE_DIRECT" if mode == "direct" else "CCACHE_NODIRECT": "1",
        # ccache otherwise distrusts files as new as these copies.
        "CCACHE_SLOPPINESS": "include_file_ctime,include_file_mtime",
    }

    def hits_and_misses() -> tuple[int, int]:
        for path in project.glob("*.[od]"):
            path.unlink()
        run("ccache", "--zero-stats", env=environment)
        run("make", cwd=project, env=environment)
        counts = dict(line.split("\t") for line in run("ccache", "--print-stats", env=environment).splitlines())
        return int(counts[f"{mode}_cache_hit"]), int(counts["cache_miss"])

    assert hits_and_misses() == (0, N_SOURCES)
    assert hits_and_misses() == (N_SOURCES, 0)
    assert_programs_work(project)
    assert "include/rates.h" in (project / "tax.d").read_text()
    raise_tax(project)
    assert hits_and_misses() == (N_SOURCES - 1, 1)
    assert_programs_work(project, tax=50)
