"""The kernels of a lazy library. Each instance is a small library of its own, once it is called."""

import ctypes
import pickle
from dataclasses import dataclass
from pathlib import Path

from ._fingerprint import Fingerprints, Texts, reached_from
from ._generator import BuildError
from ._ninja import run_ninja, workplace
from ._table import TYPES, Entry
from ._toolchain import LIBRARY, Toolchain


def _address_in(library: Path, symbol: str) -> int:
    return ctypes.addressof(ctypes.c_void_p.in_dll(ctypes.CDLL(str(library)), symbol))


@dataclass(frozen=True)
class Recipe:
    """The list as it was built. It lies beside the library, so that any process can go on."""

    folder: Path
    prefix: str
    toolchain: Toolchain
    flags: list[str]
    texts: Texts
    fingerprints: dict[str, str]
    progress: bool

    def launcher(self, entry: Entry, instance: int, on_gpu: bool) -> int:
        """Returns the address of a pointer to it."""
        source = f"{self.prefix}_{entry.name}{'.cu' if on_gpu else '.cpp'}"
        where = ", ".join(self.toolchain.gpus) if on_gpu else "the CPU"
        if source in self.texts:
            title = f"opgen: {entry.name} of {TYPES[entry.types[instance]]} for {where}"
            return _address_in(self._compiled(source, instance, title), "opgen_lazy_launcher")
        # The KERNELs of a .cu file share its variables, and so are compiled together.
        table = f"opgen_gpu_{self.prefix}_{entry.name}"
        source = next(
            name
            for name, text in self.texts.items()
            if name.endswith(".cu") and f" {table}[]".encode() in text
        )
        library = self._compiled(source, 0, f"opgen: {source} for {where}")
        return _address_in(library, table) + instance * ctypes.sizeof(ctypes.c_void_p)

    def _compiled(self, source: str, instance: int, title: str) -> Path:
        folder = self.folder / "instances" / f"{source}.{instance}.{self.fingerprints[source]}"
        finished = folder / "instance.so"
        with workplace(folder) as lock:
            if not finished.exists():
                self._compile(folder, lock, source, instance, title)
                (folder / LIBRARY).rename(finished)
        return finished

    def _compile(self, folder: Path, lock: int, source: str, instance: int, title: str) -> None:
        for name in reached_from(source, self.texts):
            (folder / "gen" / name).write_bytes(self.texts[name])
        toolchain = self.toolchain if source.endswith(".cu") else self.toolchain.without_cuda()
        flags = [*self.flags, f"-DOPGEN_INSTANCE={instance}"]
        steps = toolchain.ninja_file({source: "instance.o"}, flags)
        (folder / "instance.o").unlink(missing_ok=True)  # which a changed header may have spoilt
        run_ninja(folder, lock, steps, title if self.progress else "")
        now = Fingerprints(folder, self.toolchain, self.flags, self.prefix).of([source], self.texts)
        if now[source] != self.fingerprints[source]:
            raise BuildError(
                f"{title}: a header or a compiler has changed since opgen.build; call that again"
            )


def recipe_file(library: Path) -> Path:
    return library.with_suffix(".recipe")


_operators: dict[int, tuple[Recipe, Entry]] = {}


def adopt_if_lazy(library: Path, entries: list[Entry]) -> None:
    if recipe_file(library).exists():
        recipe = pickle.loads(recipe_file(library).read_bytes())
        _operators.update({entry.address: (recipe, entry) for entry in entries})


def is_lazy(entry: Entry) -> bool:
    return entry.address in _operators


def launcher_for(address: int, instance: int, on_gpu: bool) -> int:
    """For the C module. Returns the address of a pointer to it."""
    if address not in _operators:
        raise BuildError("this lazy library has been moved from its cache; call opgen.build again")
    recipe, entry = _operators[address]
    return recipe.launcher(entry, instance, on_gpu)
