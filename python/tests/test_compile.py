"""`compile`, its errors, and the library that it gives."""

import copy
import ctypes
import gc
import os
import pickle
import subprocess
import sys
import sysconfig
import weakref
from pathlib import Path
from typing import Any

import pytest

import si_compiler as sic

TWICE = "pub fn twice(x: int): int { return 2 * x; }"


@pytest.mark.parametrize("opt", [0, 1, 2])
@pytest.mark.parametrize("source", [TWICE, TWICE.encode(), "\ufeff// déjà\r\n\t" + TWICE])
def test_text_is_compiled(source: str | bytes, opt: int) -> None:
    assert sic.compile(source, opt=opt).twice(21) == 42


def test_imports_are_found_beside_a_file_and_in_folders(tmp_path: Path) -> None:
    (tmp_path / "shared").mkdir()
    (tmp_path / "shared/rate.si").write_text("const RATE: int = 5;")
    (tmp_path / "near.si").write_text('import "main.si"; const NEAR: int = 7;')
    (tmp_path / "main.si").write_text('import "near.si"; import "rate.si"; pub fn f(): int { return NEAR * RATE; }')
    assert sic.compile(tmp_path / "main.si", include=[tmp_path / "shared"]).f() == 35
    with pytest.raises(sic.CompileError, match="rate.si"):
        sic.compile(tmp_path / "main.si")


@pytest.mark.parametrize(
    ("source", "options", "error"),
    [
        (7, {}, TypeError),
        (Path("absent.si"), {}, FileNotFoundError),
        (TWICE, {"opt": 3}, ValueError),
        (TWICE, {"language": "fortran"}, ValueError),
        (TWICE, {"language": "c"}, sic.CompileError),
        ("", {"language": "c", "defines": ["N"]}, TypeError),
        ("", {"language": "c", "defines": {"-N": 1}}, ValueError),
        ("", {"language": "c", "defines": {"N": "1\n2"}}, ValueError),
        (TWICE, {"defines": {"N": 1}}, ValueError),
        (TWICE, {"include": "folder"}, TypeError),
        (TWICE, {"symbols": {"f": len}}, TypeError),
        (TWICE, {"symbols": {"f": 0}}, ValueError),
    ],
)
def test_bad_options_are_refused(source: Any, options: dict[str, Any], error: type[Exception]) -> None:
    with pytest.raises(error):
        sic.compile(source, **options)


def test_an_error_prints_as_the_command_does(tmp_path: Path) -> None:
    path = tmp_path / "bad.si"
    path.write_text("pub fn f(): int { return true; }\npub fn g() { ff(); }\n")
    with pytest.raises(sic.CompileError) as caught:
        sic.compile(path)
    error = pickle.loads(pickle.dumps(caught.value))
    assert [(it.path, it.line, it.column) for it in error.diagnostics] == [(str(path), 1, 26), (str(path), 2, 14)]
    assert "ff" in error.diagnostics[1].message
    command = Path(sysconfig.get_path("scripts"), "sic")
    assert (
        subprocess.run([command, "--check", path], capture_output=True, text=True, check=False).stderr == f"{error}\n"
    )


def test_functions_are_found_by_attribute_or_by_item() -> None:
    library = sic.compile(TWICE + "fn hidden() {} pub fn save(): int { return 1; } pub fn lambda(): int { return 2; }")
    assert library.twice is library["twice"]
    assert (library["save"](), library["lambda"]()) == (1, 2)
    assert list(library) == ["twice", "save", "lambda"]
    assert "twice" in dir(library)
    assert (library.twice.__name__, repr(library.twice)) == ("twice", "<fn twice(x: int): int>")
    assert not hasattr(library, "hidden")
    with pytest.raises(KeyError):
        library["hidden"]
    with pytest.raises(TypeError):
        copy.copy(library)


def test_externs_come_from_symbols_and_then_from_the_process() -> None:
    source = """extern fn first(x: int): int; extern fn second(x: int): int; extern fn third(x: int): int;
        extern fn cbrt(x: double): double;
        pub fn f(x: int): int { return first(x) + second(x) + third(-x) + cbrt(1000000.0) as int; }"""
    symbols = {
        "first": ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_int)(lambda x: x + 1),
        "second": sic.compile(TWICE).twice,
        "third": ctypes.cast(ctypes.CDLL(None).abs, ctypes.c_void_p).value,
    }
    function = sic.compile(source, symbols=symbols).f
    symbols.clear()
    gc.collect()
    assert function(5) == 6 + 10 + 5 + 100
    with pytest.raises(sic.CompileError, match="no library defines `first`"):
        sic.compile(source)


def is_executable(address: int) -> bool:
    for line in Path("/proc/self/maps").read_text().splitlines():
        span, access = line.split()[:2]
        start, end = (int(bound, 16) for bound in span.split("-"))
        if start <= address < end:
            return "x" in access
    return False


def test_code_is_unloaded_with_its_last_user() -> None:
    library = sic.compile(TWICE)
    address, foreign = library.twice.address, library.twice.ctypes
    del library
    gc.collect()
    assert foreign(4) == 8
    del foreign
    gc.collect()
    assert not is_executable(address)


def test_a_callback_that_refers_to_its_library_is_collected() -> None:
    holder: list[sic.Library] = []
    callback = ctypes.CFUNCTYPE(ctypes.c_int)(holder.__len__)
    holder.append(sic.compile("extern fn back(): int; pub fn f(): int { return back(); }", symbols={"back": callback}))
    assert holder[0].f() == 1
    function = weakref.ref(holder[0].f)
    del holder, callback
    gc.collect()
    assert function() is None


def test_save_writes_for_the_processors_that_it_is_told(tmp_path: Path) -> None:
    library, saved = sic.compile("pub fn f(x: int, n: int): int { return x << n; }"), tmp_path / "lib.so"
    contents = []
    for march in ({}, {"march": "x86-64-v2"}, {"march": "x86-64-v3"}):
        library.save(saved, **march)  # type: ignore[arg-type]
        contents.append(saved.read_bytes())
    assert contents[0] == contents[1] != contents[2]
    with pytest.raises(ValueError, match="march must be"):
        library.save(saved, march="pentium")  # type: ignore[arg-type]


def test_save_writes_the_program_as_it_was_compiled(tmp_path: Path) -> None:
    rate, saved = tmp_path / "rate.si", tmp_path / "libmodel.so"
    source = 'import "rate.si"; extern fn cbrt(x: double): double; pub fn f(): int { return RATE * cbrt(8.0) as int; }'
    rate.write_text("const RATE: int = 5;")
    first = sic.compile(source, include=[tmp_path])
    rate.write_text("const RATE: int = 6;")
    first.save(saved)
    opened = ctypes.CDLL(str(saved))
    sic.compile(source, include=[tmp_path]).save(saved)
    assert opened.f() == 10
    script = f"import ctypes; print(ctypes.CDLL({str(saved)!r}).f())"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "12\n"
    for unwritable in (tmp_path / "absent/lib.so", tmp_path, rate):
        with pytest.raises(OSError, match=unwritable.name):
            first.save(unwritable)
    assert sorted(os.listdir(tmp_path)) == ["libmodel.so", "rate.si"]
