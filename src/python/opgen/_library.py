"""A generated library, as a module of functions."""

import ctypes
import importlib
import os
import sys
import types
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import quote

from ._build.lazy import Recipe, adopt, read_recipe
from ._build.toolchain import suggest_nvrtc
from ._native import open_program
from ._signature import Function, make_function, python_name
from ._table import Entry, read_table

# pickle saves a function as its module's name and its own. So a loaded library is a module whose
# name says how to load it, such as opgen.ops@/lib/libops%2Eso. _pickles.py reads those.
NAME_START = "opgen."
UNSPECIALIZED = "prebuilt"


def _module_name(file: Path, prefix: str, copy: int, specialize: bool) -> str:
    path = quote(bytes(file)).replace(".", "%2E")
    return (
        f"{NAME_START}{prefix}@{path}"
        + f"@{copy}" * bool(copy)
        + f"@{UNSPECIALIZED}" * (not specialize)
    )


def _version_of(file: Path) -> tuple[int, ...]:
    status = file.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


class Origin(NamedTuple):
    """What a Library was loaded from."""

    file: Path
    version: tuple[int, ...]
    prefix: str
    address: int  # of its opgen_library
    entries: list[Entry]
    recipe: Recipe | None

    def is_current(self) -> bool:
        return self.file.exists() and _version_of(self.file) == self.version


class Library(types.ModuleType):
    """Each operator is an attribute, and `library[name]` takes the name that it has in the list."""

    def __init__(self, origin: Origin, name: str) -> None:
        super().__init__(origin.prefix, f"The operators of {origin.file}.")
        self.__file__ = str(origin.file)
        self.__origin = origin
        self.__module_name = name
        self.__functions = {
            entry.name: make_function(entry, self.__module_name) for entry in origin.entries
        }
        self.__all__ = [python_name(name) for name in self.__functions]
        for own, function in self.__functions.items():
            vars(self).setdefault(python_name(own), function)

    if TYPE_CHECKING:  # at run time it would slow every look-up

        def __getattr__(self, name: str) -> Function: ...

    def opgen_origin(self) -> Origin:
        return self.__origin

    def __getitem__(self, name: str) -> Function:
        return self.__functions[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.__functions)

    def __reduce__(self) -> tuple[Any, ...]:
        return importlib.import_module, (self.__module_name,)


def load(
    path: str | os.PathLike[str], *, prefix: str | None = None, specialize: bool = True
) -> Library:
    """Loads a library that opgen generated, or the one in a folder that `export` wrote.

    Its prefix is by default the NAME of libNAME.so. With `specialize=False`, NVRTC is not used.
    """
    named = _only_library(Path(path), prefix) if Path(path).is_dir() else Path(path)
    prefix = prefix or named.name.removeprefix("lib").split(".")[0]
    return open_library(named.resolve(strict=True), prefix, bool(specialize))


def _only_library(folder: Path, prefix: str | None) -> Path:
    found = sorted(set(folder.glob(f"lib{prefix or '*'}.so")) - {folder / "libopgen.so"})
    if len(found) != 1:
        names = ", ".join(file.name for file in found)
        raise ValueError(
            f"{folder} has {names}; prefix= chooses" if found else f"{folder} has no such library"
        )
    return found[0]


def register_with_torch(library: Library) -> dict[str, Any]:
    """Returns each operator as PyTorch's dispatcher has it.

    Tracing registers what it meets. This is for a process that loads a trace that another saved.
    """
    from ._torch.registry import registered

    own = [entry for entry in library.opgen_origin().entries if entry.written]
    return {
        entry.name: registered(entry.address)
        for entry in own
        if all(a.role != "opaque" for a in entry.given)
    }


# For each file: its versions and settings that have been loaded, each as a copy of its own.
_copies: dict[Path, list[tuple[tuple[int, ...], bool]]] = {}
_loaded: dict[tuple[Path, str, int], Library] = {}


def _number_of_copy(file: Path, version: tuple[int, ...], specialize: bool) -> int:
    seen = _copies.setdefault(file, [])
    if (version, specialize) not in seen:
        seen.append((version, specialize))
    return seen.index((version, specialize))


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


def open_library(file: Path, prefix: str, specialize: bool = True) -> Library:
    version = _version_of(file)
    copy = _number_of_copy(file, version, specialize)
    if (file, prefix, copy) not in _loaded:
        name = _module_name(file, prefix, copy, specialize)
        address, recipe = _address_of_table(file, prefix, copy > 0), read_recipe(file)
        entries = read_table(address, name)
        if open_program(address, bytes(file), bytes(recipe.cache) if recipe else None, specialize):
            suggest_nvrtc()
        if recipe:
            adopt(recipe, entries)
        origin = Origin(file, version, prefix, address, entries, recipe)
        _loaded[file, prefix, copy] = sys.modules[name] = Library(origin, name)
    return _loaded[file, prefix, copy]
