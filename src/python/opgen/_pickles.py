"""Unpickling. A model must open with its weights, whatever has become of its library."""

import contextlib
import importlib
import importlib.abc
import importlib.machinery
import os
import re
import sys
import types
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote_to_bytes

from ._library import NAME_START, UNSPECIALIZED, Library, Origin, open_library
from ._signature import Function


def _current_file(saved: Path, prefix: str) -> Path:
    """opgen.build names a library for its contents, and removes the one that it replaces."""
    pattern = rf"lib{prefix}\.[0-9a-f]{{16}}\.so"
    if saved.exists() or not re.fullmatch(pattern, saved.name):
        return saved
    return next(iter(saved.parent.glob(f"lib{prefix}.*.so")), saved)


class Saved(Library):
    """A library as a pickle names it. What it lacks is an error only once that is called."""

    def __init__(self, name: str, file: Path, prefix: str) -> None:
        types.ModuleType.__init__(self, name)
        self.opgen_source, self.opgen_is_loaded = (file, prefix), False

    def opgen_load(self) -> None:
        if self.opgen_is_loaded:
            return
        file, prefix = self.opgen_source
        try:
            library = open_library(
                _current_file(file, prefix), prefix, not self.__name__.endswith(f"@{UNSPECIALIZED}")
            )
        except (OSError, ValueError) as error:
            raise RuntimeError(
                f"a pickle's library cannot be loaded; rebuild it: {error}"
            ) from None
        vars(self).update(vars(library), opgen_is_loaded=True)

    def __getattr__(self, name: str) -> Function:
        if name.startswith("__"):
            raise AttributeError(name)
        return Deferred(self, name)

    def opgen_origin(self) -> Origin:
        self.opgen_load()
        return super().opgen_origin()

    def __getitem__(self, name: str) -> Function:
        self.opgen_load()
        return super().__getitem__(name)

    def __iter__(self) -> Iterator[str]:
        self.opgen_load()
        return super().__iter__()

    def __reduce__(self) -> tuple[Any, ...]:
        if self.opgen_is_loaded:
            return super().__reduce__()
        return importlib.import_module, (self.__name__,)


class Deferred:
    """An operator that its library could not give. That may have been rebuilt by its first call."""

    def __init__(self, library: Saved, name: str) -> None:
        self.library, self.name = library, name

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        self.library.opgen_load()
        if self.name not in vars(self.library):
            raise RuntimeError(f"{self.name}: its list has no such operator now")
        return getattr(self.library, self.name)(*arguments, **keywords)

    def __reduce__(self) -> tuple[Any, ...]:
        return getattr, (self.library, self.name)


class _Importer(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def find_spec(self, name: str, *_: Any) -> importlib.machinery.ModuleSpec | None:
        is_ours = name.startswith(NAME_START) and "@" in name
        return importlib.machinery.ModuleSpec(name, self) if is_ours else None

    def create_module(self, spec: importlib.machinery.ModuleSpec) -> Saved:
        prefix, path, *_ = spec.name.removeprefix(NAME_START).split("@")
        return Saved(spec.name, Path(os.fsdecode(unquote_to_bytes(path))), prefix)

    def exec_module(self, module: Any) -> None:
        name = module.__name__
        with contextlib.suppress(RuntimeError):
            module.opgen_load()
        sys.modules[name] = module  # where loading may have put the library itself


sys.meta_path.append(_Importer())
