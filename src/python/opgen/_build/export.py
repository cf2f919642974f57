"""opgen.export: a library and all that has been compiled for it, in a folder that stands alone."""

import os
import shutil
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from .._library import Library, Origin
from .._native import compile_kernels, program_digest
from .fingerprint import short_digest
from .generator import PACKAGE, AnyPath, BuildError
from .lazy import Recipe
from .toolchain import native_architectures

HEADER_SUFFIXES = (".h", ".hpp", ".cuh")


def export(library: Library, folder: AnyPath) -> Path:
    """Writes the library, libopgen, their headers in include/, and in kernels/ all that has been
    compiled on demand. Returns the path of the library, which needs no compiler there."""
    origin, folder = library.opgen_origin(), Path(folder).resolve()
    if not origin.is_current():
        raise BuildError(f"{origin.file} has been built again since it was loaded; export the new one")
    _export_kernels(origin, folder / "kernels")
    for name, text in _headers(origin):
        _write(folder / "include" / name, text)
    _write(folder / "libopgen.so.0", (PACKAGE / "lib/libopgen.so.0").read_bytes())
    if not (folder / "libopgen.so").exists():
        (folder / "libopgen.so").symlink_to("libopgen.so.0")
    recipe = origin.recipe
    content = recipe.library_for_c() if recipe and recipe.is_lazy else origin.file.read_bytes()
    return _write(folder / f"lib{origin.prefix}.so", content)


def _write(file: Path, content: bytes) -> Path:
    """By renaming, since a process may have loaded the file that is there."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".{file.name}.{os.getpid()}")
    draft.write_bytes(content)
    return draft.rename(file)


def _headers(origin: Origin) -> Iterator[tuple[str, bytes]]:
    for file in (PACKAGE / "include").rglob("*.*"):
        yield str(file.relative_to(PACKAGE / "include")), file.read_bytes()
    if origin.recipe:
        yield from (own for own in origin.recipe.texts.items() if own[0].endswith(HEADER_SUFFIXES))
        return
    # Where Meson, CMake, an installation and an earlier export have them.
    for pattern in ("gen", "*-sources", "../include", "include"):
        for header in origin.file.parent.glob(f"{pattern}/{origin.prefix}.h"):
            files = header.parent.glob(f"{origin.prefix}[-_.]*")
            yield from ((f.name, f.read_bytes()) for f in files if f.suffix in HEADER_SUFFIXES)
            return


def _export_kernels(origin: Origin, folder: Path) -> None:
    digest, earlier = program_digest(origin.address), origin.file.parent / "kernels"
    if not digest:
        return
    if earlier.is_dir() and earlier != folder:
        shutil.copytree(earlier, folder, dirs_exist_ok=True, copy_function=lambda a, b: _write(Path(b), Path(a).read_bytes()))
    launchers = list(_export_launchers(origin, origin.recipe, folder)) if origin.recipe and origin.recipe.is_lazy else []
    if launchers:
        _write(folder / f"{digest}.launchers", "".join(f"{' '.join(map(str, own))}\n" for own in launchers).encode())
    by_nvcc = {own[:2] for own in launchers if own[2] == "gpu"}
    built_for = origin.recipe.toolchain.architectures if origin.recipe else []
    for entry, architecture in product(origin.entries, {*built_for, *native_architectures()}):
        for instance in range(len(entry.types)):
            if (entry.name, instance) not in by_nvcc:
                compile_kernels(entry.address, instance, architecture, os.fsencode(folder))


def _export_launchers(origin: Origin, recipe: Recipe, folder: Path) -> Iterator[tuple[object, ...]]:
    """Gives the lines that src/jit/exported.c reads."""
    for entry, backend in product(origin.entries, ("cpu", "gpu")):
        for instance in range(len(entry.types)):
            home = recipe.home_of(entry, instance, backend == "gpu")
            if home and recipe.has_compiled(home):
                content = recipe.compiled(home, f"opgen: {home.source}").read_bytes()
                file = _write(folder / f"{short_digest(content)}.so", content)
                yield entry.name, instance, backend, file.name, home.symbol, home.place
