"""Programs in C."""

import ctypes
import gc
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import si_compiler as sic

POINTERS = """#include <string.h>
void scale(double *out, const double *xs, int n) { while (n--) out[n] = xs ? 2 * xs[n] : -1; }
const char *find(const char *text, int wanted) { return strchr(text, wanted); }
void *same(void *pointer) { return pointer; }
int apply(int (*function)(int), int x) { return function(x); }
int negate(int x) { return -x; }
int sum(int n, ...) { return n; }
struct pair { int a; double b; };
struct pair halve(struct pair pair) { return (struct pair){pair.a / 2, pair.b / 2}; }"""


@pytest.fixture(scope="module")
def library() -> sic.Library:
    return sic.compile(POINTERS, language="c")


def test_the_language_goes_by_the_ending_unless_it_is_given(tmp_path: Path) -> None:
    (tmp_path / "a.c").write_text("int f(void) { return N + TWICE(ON) + OFF; }")
    (tmp_path / "b.c").write_text("pub fn f(): int { return 2; }")
    (tmp_path / "c.si").write_text("int f(void) { return 3; }")
    defines = {"N": 10, "TWICE(x)": "(2 * (x))", "ON": None, "OFF": False}
    assert sic.compile(tmp_path / "a.c", defines=defines).f() == 12
    assert sic.compile(tmp_path / "b.c", language="si").f() == 2
    assert sic.compile(tmp_path / "c.si", language="c").f() == 3


def test_an_error_has_its_place() -> None:
    with pytest.raises(sic.CompileError) as caught:
        sic.compile("int f(void) {\n  return absent;\n}", language="c")
    assert [(it.path, it.line, it.column) for it in caught.value.diagnostics] == [("<string>", 2, 10)]


def test_a_pointer_takes_a_buffer_an_address_or_none(library: sic.Library) -> None:
    out, xs = np.zeros((2, 2)), np.arange(4.0)
    library.scale(out, xs, 4)
    library.scale(out.ctypes.data, xs[3:].ctypes.data_as(ctypes.POINTER(ctypes.c_double)), 1)
    library.scale(out[1], None, 1)
    assert out.tolist() == [[6, 2], [-1, 6]]
    single = ctypes.c_double()
    library.scale(single, np.array(4.0), 1)
    assert single.value == 8
    text = b"word"
    assert (ctypes.string_at(library.find(text, ord("r"))), library.find(text, ord("x"))) == (b"rd", 0)
    addresses = [library.same(it) for it in (None, 5, np.uint64(6), ctypes.c_void_p(7), xs)]
    assert addresses == [0, 5, 6, 7, xs.ctypes.data]
    assert (library.same.ctypes(8), repr(library.same)) == (8, "<fn same(pointer: *void): *void>")


def test_a_pointer_takes_a_function(library: sic.Library) -> None:
    assert library.apply(library.negate, 3) == -3
    assert library.apply(ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_int)(lambda x: x + 1), 3) == 4


@pytest.mark.parametrize(
    ("name", "arguments", "error", "message"),
    [
        ("scale", (np.zeros(1, "f4"), None, 0), TypeError, "holds the type `float`"),
        ("scale", (np.frombuffer(bytes(8)), None, 0), ValueError, "is read-only"),
        ("scale", (np.zeros(4)[::2], None, 0), ValueError, "is not C-contiguous"),
        ("scale", (None, np.float64(1), 0), TypeError, "is of type `float64`"),
        ("scale", (-1, None, 0), OverflowError, "is out of range"),
        ("scale", (True, None, 0), TypeError, "is of type `bool`"),
        ("find", ("word", 0), TypeError, "is of type `str`"),
        ("same", (b"word",), ValueError, "is read-only"),
        ("same", (np.array([None]),), TypeError, "format `O`"),
        ("sum", (1,), TypeError, "is variadic"),
        ("halve", (bytes(32),), ValueError, "struct of 16 bytes"),
    ],
)
def test_an_unfit_call_is_refused(
    library: sic.Library, name: str, arguments: tuple[Any, ...], error: type[Exception], message: str
) -> None:
    with pytest.raises(error, match=message):
        library[name](*arguments)


def test_ctypes_calls_a_variadic_function(library: sic.Library) -> None:
    assert library.sum.ctypes(2, 3, ctypes.c_double(4)) == 2


def test_a_struct_goes_as_its_bytes(library: sic.Library) -> None:
    pair = np.array((8, 3.0), np.dtype("i4, f8", align=True))
    assert np.frombuffer(library.halve(pair), pair.dtype).tolist() == [(4, 1.5)]
    with pytest.raises(TypeError, match="without its members"):
        _ = library.halve.ctypes


def test_a_destructor_runs_as_the_code_is_unloaded() -> None:
    count = ctypes.c_int()
    source = """extern int count;
        __attribute__((constructor)) static void start(void) { count = 1; }
        __attribute__((destructor)) static void finish(void) { count = 2; }"""
    library = sic.compile(source, language="c", symbols={"count": ctypes.addressof(count)})
    assert count.value == 1
    del library
    gc.collect()
    assert count.value == 2


def test_output_keeps_its_order() -> None:
    source = '#include <stdio.h>\nvoid f(void) { printf("2"); }'
    script = f"import si_compiler as sic; print(1); sic.compile({source!r}, language='c').f(); print(3)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "1\n23\n"


def test_save_keeps_the_headers_and_the_macros(tmp_path: Path) -> None:
    (tmp_path / "rate.h").write_text("#define RATE 5")
    source = "#include <math.h>\n#include <rate.h>\nint f(int x) { return RATE * N * lround(cbrt(x)); }"
    library = sic.compile(source, language="c", include=[tmp_path], defines={"N": 7})
    (tmp_path / "rate.h").unlink()
    library.save(tmp_path / "saved.so")
    assert library.f(8) == ctypes.CDLL(str(tmp_path / "saved.so")).f(8) == 70
