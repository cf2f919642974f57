"""A generated library, as a module of functions."""

import ctypes
import os
import types
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from ._signature import Function, make_function, python_name
from ._table import read_table


class Library(types.ModuleType):
    """Each operator is an attribute, and `library[name]` takes the name that it has in the list."""

    def __init__(self, path: Path, prefix: str, table: int) -> None:
        super().__init__(prefix, f"The operators of {path}.")
        self.__file__ = str(path)
        self.__functions = {entry.name: make_function(entry, prefix) for entry in read_table(table)}
        self.__all__ = [python_name(name) for name in self.__functions]
        for name, function in self.__functions.items():
            vars(self).setdefault(python_name(name), function)

    if TYPE_CHECKING:  # at run time it would slow every look-up

        def __getattr__(self, name: str) -> Function: ...

    def __getitem__(self, name: str) -> Function:
        return self.__functions[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.__functions)


def load(path: str | os.PathLike[str], *, prefix: str | None = None) -> Library:
    """Loads a library that opgen generated. Its prefix is by default the NAME of libNAME.so.

    A process loads a path once, and does not see a later build of it. `build` has no such limit.
    """
    file = Path(path).resolve(strict=True)
    prefix = prefix or Path(path).name.removeprefix("lib").split(".")[0]
    try:
        table = ctypes.CDLL(str(file))[f"{prefix}_library"]
    except AttributeError:
        raise ValueError(
            f"{file} has no {prefix}_library(); if opgen generated it, name its prefix="
        ) from None
    table.restype = ctypes.c_void_p
    return Library(file, prefix, table())
