"""What g++ or nvcc compiles for a lazy library: a small library for each instance."""

import ctypes
import pickle
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from .._native import compile_launcher
from .._table import TYPES, Entry
from .cache import work_in
from .fingerprint import Fingerprints, Texts, reached_from
from .generator import BuildError
from .ninja import run_ninja
from .toolchain import LIBRARY, NEEDS_NVCC, Toolchain


class Home(NamedTuple):
    """Of a launcher: a generated source with one instance chosen, and a place in its library."""

    source: str
    instance: int
    symbol: str = "opgen_lazy_launcher"
    place: int = 0


@dataclass
class Recipe:
    """The list as it was built. It lies beside the library, so that any process can go on."""

    cache: Path
    folder: Path
    prefix: str
    toolchain: Toolchain
    is_lazy: bool
    progress: bool
    flags: list[str] = field(default_factory=list)
    has_headers: bool = False
    texts: Texts = field(default_factory=dict)
    fingerprints: dict[str, str] = field(default_factory=dict)
    loaded: dict[tuple[str, int], Path] = field(default_factory=dict)  # by this process

    def fingerprints_in(self, folder: Path, sources: Sequence[str]) -> dict[str, str]:
        scope = f"{self.prefix}-scope.hpp" if self.has_headers else None
        return Fingerprints(folder, self.toolchain, self.flags, scope).of(sources, self.texts)

    def tables(self) -> list[str]:
        """The sources that a lazy library is linked from."""
        names = (self.prefix + ending for ending in (".c", "-program.c", "-structs.cpp"))
        return [name for name in names if name in self.texts]

    def library_for_c(self) -> bytes:
        """A lazy library with its typed functions."""

        def linked(folder: Path, lock: int) -> bytes:
            for name, text in self.texts.items():
                (folder / "gen" / name).write_bytes(text)
            objects = {name: f"{name}.{self.fingerprints[name]}.o" for name in self.tables()}
            flags = [*self.flags, "-DOPGEN_EXPORTING"]
            run_ninja(folder, lock, self.toolchain.without_cuda().ninja_file(objects, flags), "")
            return (folder / LIBRARY).read_bytes()

        return work_in(self.folder / "exported", linked)

    def home_of(self, entry: Entry, instance: int, on_gpu: bool) -> Home | None:
        source = f"{self.prefix}_{entry.name}{'.cu' if on_gpu else '.cpp'}"
        if source in self.texts:
            return Home(source, instance)
        # The KERNELs of a .cu file share its variables, and so are compiled together.
        table = f"opgen_gpu_{self.prefix}_{entry.name}"
        units = (name for name in self.texts if name.endswith(".cu") and on_gpu)
        homes = (Home(name, 0, table, instance) for name in units if f" {table}[]".encode() in self.texts[name])
        return next(homes, None)

    def has_compiled(self, home: Home) -> bool:
        return home[:2] in self.loaded or (home.source in self.fingerprints and (self._folder_of(home) / "instance.so").exists())

    def launcher(self, entry: Entry, instance: int, on_gpu: bool) -> int:
        """Returns the address of a pointer to it."""
        home = self.home_of(entry, instance, on_gpu)
        assert home
        what = f"{entry.name} of {TYPES[entry.types[instance]]}" if home.symbol == Home._field_defaults["symbol"] else home.source
        where = ", ".join(self.toolchain.gpus) if on_gpu else "the CPU"
        library = ctypes.CDLL(str(self.compiled(home, f"opgen: {what} for {where}")))
        first = ctypes.addressof(ctypes.c_void_p.in_dll(library, home.symbol))
        return first + home.place * ctypes.sizeof(ctypes.c_void_p)

    def compiled(self, home: Home, title: str) -> Path:
        def finished(folder: Path, lock: int) -> Path:
            if not (folder / "instance.so").exists():
                self._compile(folder, lock, home, title)
                (folder / LIBRARY).rename(folder / "instance.so")
            return folder / "instance.so"

        if home[:2] not in self.loaded:
            self.loaded[home[:2]] = work_in(self._folder_of(home), finished)
        return self.loaded[home[:2]]

    def _folder_of(self, home: Home) -> Path:
        return self.folder / "instances" / f"{home.source}.{home.instance}.{self.fingerprints[home.source]}"

    def _compile(self, folder: Path, lock: int, home: Home, title: str) -> None:
        source = home.source
        for name in reached_from(source, self.texts):
            (folder / "gen" / name).write_bytes(self.texts[name])
        toolchain = self.toolchain if source.endswith(".cu") else self.toolchain.without_cuda()
        flags = [*self.flags, f"-DOPGEN_INSTANCE={home.instance}"]
        steps = toolchain.ninja_file({source: "instance.o"}, flags)
        (folder / "instance.o").unlink(missing_ok=True)  # which a changed header may have spoilt
        run_ninja(folder, lock, steps, title if self.progress else "")
        if self.fingerprints_in(folder, [source])[source] != self.fingerprints[source]:
            raise BuildError(
                f"{title}: a header or a compiler has changed since opgen.build; call that again"
            )


def recipe_file(library: Path) -> Path:
    return library.with_suffix(".recipe")


def read_recipe(library: Path) -> Recipe | None:
    """None unless opgen.build has made the library, and it is still in the cache."""
    try:
        recipe: Recipe = pickle.loads(recipe_file(library).read_bytes())
    except Exception:  # a damaged pickle may raise anything
        return None
    return recipe


_operators: dict[int, tuple[Recipe, Entry]] = {}


def adopt(recipe: Recipe, entries: list[Entry]) -> None:
    _operators.update({entry.address: (recipe, entry) for entry in entries if recipe.is_lazy})


def is_lazy(entry: Entry) -> bool:
    return entry.address in _operators


def compile_ahead(address: int, instance: int, on_gpu: bool) -> None:
    """For a call that Python will not make. NVRTC compiles only its most used kernel now, which
    shows whether it can."""
    architectures = _operators[address][0].toolchain.architectures
    if architectures or not on_gpu:
        compile_launcher(address, instance, architectures[-1] if on_gpu else 0)


def launcher_for(address: int, instance: int, on_gpu: bool, cause: str) -> int:
    """For the C module, which says why it has none. Returns the address of a pointer to it."""
    if address not in _operators:
        raise BuildError(cause)
    recipe, entry = _operators[address]
    if on_gpu and not recipe.toolchain.nvcc:
        raise BuildError(f"{entry.name}: {NEEDS_NVCC}" if entry.is_opaque else f"{cause}\nnvcc may be able to, and there is none")
    return recipe.launcher(entry, instance, on_gpu)
