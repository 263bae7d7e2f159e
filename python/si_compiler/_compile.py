"""Checks the arguments of `compile`."""

import operator
import os
from collections.abc import Iterable, Mapping
from typing import Any, Literal

from ._library import Library
from ._native import Function, Program

StrPath = str | os.PathLike[str]

TEXT_NAME = "<string>"


def compile(
    source: str | bytes | os.PathLike[str],
    *,
    language: Literal["si", "c"] | None = None,
    opt: int = 2,
    include: Iterable[StrPath] = (),
    defines: Mapping[str, object] | None = None,
    symbols: Mapping[str, Any] | None = None,
) -> Library:
    """Compiles text, or the file at a `Path`, into this process.

    The `language` is by default that of a file's ending, and otherwise Si. `include` has folders to search for imports
    and headers, and `defines` has C's macros. `symbols` gives `extern` names their values: each is an address, a ctypes
    function or a compiled function. The rest come from the process and libm.
    """
    if language not in (None, "si", "c"):
        raise ValueError(f"language must be 'si' or 'c', not {language!r}")
    if opt not in (0, 1, 2):
        raise ValueError(f"opt must be 0, 1 or 2, not {opt!r}")
    if isinstance(include, str | bytes | os.PathLike):
        raise TypeError("include must be a list of folders")
    name, text, identity = read(source)
    if language != "si" and name.endswith((".c", ".i")):
        language, is_c = None, True
    else:
        is_c = language == "c"
    if defines is not None and not isinstance(defines, Mapping):
        raise TypeError("defines must map the names of macros to their values")
    if defines and not is_c:
        raise ValueError("Si has no macros, so it takes no defines")
    macros = [definition(name, value) for name, value in (defines or {}).items()]
    owners = dict(symbols or {})
    addresses = [(name, address_of(name, symbol)) for name, symbol in owners.items()]
    threads = len(os.sched_getaffinity(0))
    return Library(Program((name, text, identity, language), opt, threads, list(include), macros, addresses, owners))


def read(source: object) -> tuple[str, bytes, str]:
    """The name, the text, and what tells the file from others."""
    if isinstance(source, str | bytes):
        return TEXT_NAME, source.encode() if isinstance(source, str) else source, TEXT_NAME
    if not isinstance(source, os.PathLike):
        raise TypeError(f"source must be a str, bytes or a Path, not {type(source).__name__}")
    with open(source, "rb") as file:
        return os.fsdecode(source), file.read(), os.fsdecode(os.path.realpath(source))


def definition(name: object, value: object) -> str:
    """As `-D` takes it. The name may have parameters."""
    if not isinstance(name, str) or not name.partition("(")[0].replace("$", "_").isidentifier() or "=" in name:
        raise ValueError(f"{name!r} is not the name of a macro")
    if isinstance(value, bytes):
        raise TypeError(f"the macro {name!r} must be a str or a number, not bytes")
    text = f"{name}={1 if value is None else int(value) if isinstance(value, bool) else value}"
    if "\n" in text or "\r" in text:
        raise ValueError(f"the macro {name!r} must be one line")
    return text


def address_of(name: str, symbol: Any) -> int:
    # Few programs have symbols, and the others need not wait for this import.
    import ctypes

    if isinstance(symbol, Function):
        address = symbol.address
    elif isinstance(symbol, ctypes._CFuncPtr | ctypes.c_void_p):  # type: ignore[attr-defined]
        address = ctypes.c_void_p.from_buffer_copy(symbol).value or 0
    elif hasattr(symbol, "__index__"):
        address = operator.index(symbol)
    else:
        raise TypeError(f"the symbol {name!r} must be an address or a ctypes function, not {type(symbol).__name__}")
    if not 0 < address < 1 << 64:
        raise ValueError(f"the symbol {name!r} cannot have the address {address}")
    return address
