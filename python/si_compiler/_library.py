"""A compiled program, whose attributes are its functions."""

import contextlib
import errno
import os
from collections.abc import Iterator
from typing import Literal, NoReturn

from ._native import Function, Program

Architecture = Literal["x86-64-v2", "x86-64-v3", "x86-64-v4", "native"]


class Library:
    """What `compile` returns. The code is unloaded when nothing refers to this or to one of its functions."""

    __module__ = "si_compiler"

    def __init__(self, program: Program) -> None:
        self.__program = program
        self.__functions: dict[str, Function] = {}

    def __getitem__(self, name: str) -> Function:
        """This also reaches a function that is named `save`, or like a keyword of Python."""
        function = self.__functions.get(name) or self.__program.function(name)
        if function is None:
            raise KeyError(name)
        return self.__functions.setdefault(name, function)

    def __getattr__(self, name: str) -> Function:
        try:
            function = self[name]
        except KeyError:
            raise AttributeError(f"the program exports no function {name!r}", name=name, obj=self) from None
        # The next look-up finds it without this method.
        setattr(self, name, function)
        return function

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and self.__program.function(name) is not None

    def __iter__(self) -> Iterator[str]:
        """The names of the functions, in source order."""
        return iter(self.__program.names())

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self})

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Library cannot be pickled or copied; compile its source again")

    def save(self, path: str | os.PathLike[str], *, march: Architecture = "x86-64-v2") -> None:
        """Writes the program as a shared library. A process that has the old file open is not harmed.

        `march` names the processors that it is for, as the command's `-march` does.
        """
        if os.path.exists(path) and not os.path.isfile(path):
            raise OSError(errno.EINVAL, "Not a regular file", os.fspath(path))
        if os.path.exists(path) and any(file.exists() and file.samefile(path) for file in self.__program.files()):
            raise OSError(errno.EINVAL, "The library would replace one of its sources", os.fspath(path))
        contents = self.__program.shared_library(march)
        temporary = os.path.join(os.path.dirname(path), f".sic-{os.urandom(8).hex()}")
        try:
            with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, 0o777)) as file:
                file.write(contents)
            os.replace(temporary, path)
        except OSError as error:
            raise OSError(error.errno, error.strerror, os.fspath(path)) from None
        finally:
            with contextlib.suppress(OSError):
                os.remove(temporary)
