"""A generated library, as a module of functions."""

import ctypes
import importlib
import os
import sys
import types
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from ._lazy import adopt_if_lazy
from ._signature import Function, make_function, python_name
from ._table import ENTRIES, Entry, read_table

# pickle saves a function as its module's name and its own. So a loaded library is a module whose
# name says how to load it, such as opgen.ops@/lib/libops%2Eso. _pickles.py reads those.
NAME_START = "opgen."


def _module_name(file: Path, prefix: str, reloads: int) -> str:
    path = quote(bytes(file)).replace(".", "%2E")
    return f"{NAME_START}{prefix}@{path}" + f"@{reloads}" * bool(reloads)


class Library(types.ModuleType):
    """Each operator is an attribute, and `library[name]` takes the name that it has in the list."""

    def __init__(self, path: Path, prefix: str, name: str, entries: list[Entry]) -> None:
        super().__init__(prefix, f"The operators of {path}.")
        self.__file__ = str(path)
        self.__module_name = name
        self.__functions = {
            entry.name: make_function(entry, self.__module_name) for entry in entries
        }
        self.__all__ = [python_name(name) for name in self.__functions]
        for own, function in self.__functions.items():
            vars(self).setdefault(python_name(own), function)

    if TYPE_CHECKING:  # at run time it would slow every look-up

        def __getattr__(self, name: str) -> Function: ...

    def __getitem__(self, name: str) -> Function:
        return self.__functions[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.__functions)

    def __reduce__(self) -> tuple[Any, ...]:
        return importlib.import_module, (self.__module_name,)


def load(path: str | os.PathLike[str], *, prefix: str | None = None) -> Library:
    """Loads a library that opgen generated. Its prefix is by default the NAME of libNAME.so."""
    file = Path(path).resolve(strict=True)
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


_versions: dict[Path, list[tuple[int, ...]]] = {}
_loaded: dict[tuple[Path, str, int], Library] = {}


def _count_reloads(file: Path) -> int:
    status = file.stat()
    now, seen = (status.st_ino, status.st_size, status.st_mtime_ns), _versions.setdefault(file, [])
    if now not in seen:
        seen.append(now)
    return seen.index(now)


def _another_name_for(file: Path) -> str:
    """The loader reads each name and each inode once. The copy stays open, to keep its name."""
    copy = os.memfd_create(file.name)
    with open(copy, "wb", closefd=False) as stream:
        stream.write(file.read_bytes())
    return f"/proc/self/fd/{copy}"


def _address_of_table(file: Path, prefix: str, is_reload: bool) -> int:
    try:
        table = ctypes.CDLL(_another_name_for(file) if is_reload else str(file))[
            f"{prefix}_library"
        ]
    except AttributeError:
        raise ValueError(
            f"{file} has no {prefix}_library(); if opgen generated it, name its prefix="
        ) from None
    except OSError as error:
        if "undefined symbol: opgen_" not in str(error):
            raise
        raise RuntimeError(f"{file} is from another version of opgen; rebuild it") from error
    table.restype = ctypes.c_void_p
    return int(table())


def open_library(file: Path, prefix: str) -> Library:
    reloads = _count_reloads(file)
    name = _module_name(file, prefix, reloads)
    if (file, prefix, reloads) not in _loaded:
        entries = read_table(_address_of_table(file, prefix, reloads > 0), name)
        adopt_if_lazy(file, entries)
        _loaded[file, prefix, reloads] = sys.modules[name] = Library(file, prefix, name, entries)
    return _loaded[file, prefix, reloads]
