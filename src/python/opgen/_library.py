"""A generated library, as a module of functions."""

import ctypes
import importlib
import importlib.abc
import importlib.machinery
import os
import sys
import types
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, unquote_to_bytes

from ._lazy import adopt_if_lazy
from ._signature import Function, make_function, python_name
from ._table import ENTRIES, Entry, read_table

# pickle saves a function as its module's name and its own. So a loaded library is a module whose
# name says how to load it, such as opgen.ops@/lib/libops%2Eso.
NAME_START = "opgen."


def _module_name(file: Path, prefix: str) -> str:
    return f"{NAME_START}{prefix}@{quote(bytes(file)).replace('.', '%2E')}"


class Library(types.ModuleType):
    """Each operator is an attribute, and `library[name]` takes the name that it has in the list."""

    def __init__(self, path: Path, prefix: str, entries: list[Entry]) -> None:
        super().__init__(prefix, f"The operators of {path}.")
        self.__file__ = str(path)
        self.__module_name = _module_name(path, prefix)
        self.__functions = {
            entry.name: make_function(entry, self.__module_name) for entry in entries
        }
        self.__all__ = [python_name(name) for name in self.__functions]
        for name, function in self.__functions.items():
            vars(self).setdefault(python_name(name), function)

    if TYPE_CHECKING:  # at run time it would slow every look-up

        def __getattr__(self, name: str) -> Function: ...

    def __getitem__(self, name: str) -> Function:
        return self.__functions[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.__functions)

    def __reduce__(self) -> tuple[Any, ...]:
        return importlib.import_module, (self.__module_name,)


_first_seen: dict[Path, tuple[int, int]] = {}


def _warn_if_rebuilt(file: Path) -> None:
    status = file.stat()
    now = status.st_size, status.st_mtime_ns
    if _first_seen.setdefault(file, now) != now:
        message = f"{file} has changed since this process loaded it, and the old code stays in use"
        warnings.warn(message, stacklevel=3)


def load(path: str | os.PathLike[str], *, prefix: str | None = None) -> Library:
    """Loads a library that opgen generated. Its prefix is by default the NAME of libNAME.so.

    A process loads a path once, and does not see a later build of it. `build` has no such limit.
    """
    file = Path(path).resolve(strict=True)
    _warn_if_rebuilt(file)
    return open_library(file, prefix or Path(path).name.removeprefix("lib").split(".")[0])


def register_with_torch(library: Library) -> dict[str, Any]:
    """Returns each operator as PyTorch's dispatcher has it.

    Tracing registers what it meets. This is for a process that loads a trace that another saved.
    """
    from ._torch_registry import registered

    module = library.__reduce__()[1][0]
    own = [entry for entry in ENTRIES.values() if entry.library == module and entry.written]
    return {
        entry.name: registered(entry.address)
        for entry in own
        if all(a.role != "opaque" for a in entry.given)
    }


def open_library(file: Path, prefix: str) -> Library:
    name = _module_name(file, prefix)
    library = sys.modules.get(name)
    if isinstance(library, Library):
        return library
    try:
        table = ctypes.CDLL(str(file))[f"{prefix}_library"]
    except AttributeError:
        raise ValueError(
            f"{file} has no {prefix}_library(); if opgen generated it, name its prefix="
        ) from None
    table.restype = ctypes.c_void_p
    entries = read_table(table(), name)
    adopt_if_lazy(file, entries)
    library = sys.modules[name] = Library(file, prefix, entries)
    return library


class _Importer(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def find_spec(self, name: str, *_: Any) -> importlib.machinery.ModuleSpec | None:
        is_ours = name.startswith(NAME_START) and "@" in name
        return importlib.machinery.ModuleSpec(name, self) if is_ours else None

    def exec_module(self, module: types.ModuleType) -> None:
        """The library takes the module's place."""
        prefix, path = module.__name__.removeprefix(NAME_START).split("@")
        open_library(Path(os.fsdecode(unquote_to_bytes(path))), prefix)


sys.meta_path.append(_Importer())
