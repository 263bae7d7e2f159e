import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self, final

__all__ = ["VERSION", "Function", "Program"]

VERSION: str

@final
class Function:
    """An exported function. It keeps its code loaded."""

    def __call__(self, *arguments: Any) -> Any: ...
    @property
    def __name__(self) -> str: ...
    @property
    def address(self) -> int:
        """The address of the code, for calls by C's convention. A trap in such a call ends the process."""

    @property
    def ctypes(self) -> Any:
        """A ctypes function, which keeps the code loaded. A trap in a call of it ends the process."""

@final
class Program:
    def __new__(
        cls,
        root: tuple[str, bytes, str, str | None],
        level: int,
        threads: int,
        include: Sequence[str | os.PathLike[str]],
        defines: Sequence[str],
        symbols: Sequence[tuple[str, int]],
        owners: object,
    ) -> Self:
        """The root is a name, its text, what tells that file from others, and its language if not the name's."""

    def function(self, name: str) -> Function | None: ...
    def names(self) -> list[str]: ...
    def files(self) -> list[Path]: ...
    def shared_library(self, march: str) -> bytes: ...
