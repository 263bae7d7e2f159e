"""Installs the package into fresh environments, and uses it with no other program in reach."""

import subprocess
import sys
import venv
from pathlib import Path

import pytest

PACKAGE = Path(__file__).resolve().parents[1]

SOURCE = """extern fn cbrt(x: double): double;
pub fn root(x: double): double { return cbrt(x); }
fn main(): int { out(root(8.0)); return 0; }"""

C_SOURCE = """#include <math.h>
#include <stdio.h>
double root(double x) { return round(cbrt(x)); }
int main(void) { printf("%g\\n", root(64)); }"""

SCRIPT = """import ctypes, importlib.resources, pathlib, si_compiler as sic
library = sic.compile(pathlib.Path("a.si"))
library.save("saved.so")
files = importlib.resources.files(sic)
print(library.root(8), (files / "py.typed").is_file(), (files / "_native.pyi").is_file(), flush=True)
ctypes.CDLL("./saved.so").main()
ctypes.CDLL("./a.so").main()
print(sic.compile(pathlib.Path("b.c")).root(27))"""


def build(kind: str, folder: Path) -> str:
    subprocess.run([sys.executable, "-m", "build", f"--{kind}", "--outdir", folder, PACKAGE], check=True)
    [built] = folder.iterdir()
    assert kind == "sdist" or "-cp311-abi3-" in built.name
    return str(built)


@pytest.mark.slow
@pytest.mark.parametrize("origin", ["wheel", "sdist", "git"])
def test_it_works_outside_the_checkout_with_an_empty_path(origin: str, tmp_path: Path) -> None:
    if origin == "git":
        requirement = f"git+{PACKAGE.parent.as_uri()}#subdirectory=python"
    else:
        requirement = build(origin, tmp_path / "dist")
    venv.create(tmp_path / "env", with_pip=True)
    scripts = tmp_path / "env/bin"
    # The wheel has shown that the release profile builds, which takes minutes.
    profile = ["--config-settings=build-args=--profile=dev"] if origin != "wheel" else []
    subprocess.run([scripts / "pip", "install", "--no-cache-dir", *profile, requirement], check=True)

    def run(*command: str | Path) -> str:
        return subprocess.check_output(command, cwd=tmp_path, env={"PATH": ""}, text=True)

    (tmp_path / "a.si").write_text(SOURCE)
    (tmp_path / "b.c").write_text(C_SOURCE)
    assert all((scripts / command).read_bytes().startswith(b"\x7fELF") for command in ("sic", "sic-cc"))
    run(scripts / "sic-cc", "b.c", "-lm", "-o", "b")
    assert run(tmp_path / "b") == "4\n"
    run(scripts / "sic", "--emit=exe,shared", "a.si")
    assert run(tmp_path / "a") == "2.0\n"
    assert run(scripts / "python", "-c", SCRIPT) == "2.0 True True\n2.0\n2.0\n3.0\n"
