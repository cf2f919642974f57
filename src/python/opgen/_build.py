"""opgen.build: a list to a loaded library, by way of a cache that processes share."""

import os
import pickle
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from ._fingerprint import Fingerprints, short_digest
from ._generator import PACKAGE, AnyPath, generate, read_manifest
from ._lazy import Recipe, recipe_file
from ._library import Library, open_library
from ._ninja import run_ninja, workplace
from ._toolchain import LIBRARY, Toolchain, choose_toolchain


def build(
    path: AnyPath,
    *,
    prefix: str = "ops",
    defines: Mapping[str, object] | None = None,
    include_dirs: Sequence[AnyPath] = (),
    cuda: bool | None = None,
    gpu_arch: Sequence[int] = (),
    cache: AnyPath | None = None,
    progress: bool = True,
    lazy: bool = False,
    cpu_arch: str = "all",
) -> Library:
    """Compiles what has changed in an operator list, and loads it.

    A `path` that is no file may name an installed list: "array_api" or "transformer".
    By default there are GPU kernels where there are both nvcc and a GPU, for this machine's GPUs.
    `gpu_arch`, such as [80, 90], names others. The cache is $OPGEN_CACHE, or ~/.cache/opgen.
    With `lazy`, each type of an operator is compiled when it is first called, for that device.
    With `cpu_arch="native"`, the CPU's code is for this machine alone, and compiles sooner.
    """
    source = _find_list(path)
    toolchain = choose_toolchain(cuda, gpu_arch, cpu_arch)
    arguments = [f"--prefix={prefix}", str(source)]
    arguments += [f"-D{name}={_spelt(value)}" for name, value in (defines or {}).items()]
    arguments += [f"-I{Path(folder).resolve()}" for folder in include_dirs]
    arguments += ["--no-cuda"] * (not toolchain.nvcc) + ["--lazy"] * bool(lazy)
    folder = _folder_for(source, (arguments, toolchain), cache)
    with workplace(folder) as lock:
        work = _Build(folder, lock, prefix, toolchain, arguments)
        title = f"opgen: {source.name} for {', '.join(['the CPU', *toolchain.gpus])}"
        finish = work.compile_table if lazy else work.compile_all
        return open_library(finish(title if progress else ""), prefix)


def _find_list(path: AnyPath) -> Path:
    installed = {file.name: file for file in (PACKAGE / "share/opgen/lists").glob("*.def")}
    name = f"{os.fspath(path).removesuffix('.def')}.def"
    if name in installed and not Path(path).is_file():
        return installed[name]
    return Path(path).resolve(strict=True)


def _spelt(value: object) -> object:
    return int(value) if isinstance(value, bool) else value  # #if would take True for zero


def _folder_for(source: Path, settings: object, cache: AnyPath | None) -> Path:
    root = cache or os.environ.get("OPGEN_CACHE")
    root = root or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "opgen")
    key = short_digest(ascii((settings, PACKAGE)).encode())
    return Path(root, f"{source.stem}-{key}").resolve()


class _Build:
    """Of one list, in a folder whose lock is held."""

    def __init__(
        self, folder: Path, lock: int, prefix: str, toolchain: Toolchain, arguments: list[str]
    ) -> None:
        self.folder, self.lock, self.prefix, self.toolchain = folder, lock, prefix, toolchain
        manifest = read_manifest(arguments, toolchain.cc)
        generate(["-o", folder / "gen", *arguments], toolchain.cc)
        self.flags = manifest["flag"]
        names = [name for name in manifest["output"] if name not in manifest["instances"]]
        self.texts = {name: (folder / "gen" / name).read_bytes() for name in names}

    def compile_all(self, title: str) -> Path:
        for _ in range(2):  # the second finds nothing to do, unless a header was edited meanwhile
            if not self._compile(self._fingerprints(), self.toolchain, title):
                break
        return self._snapshot(None)

    def compile_table(self, title: str) -> Path:
        marks, tables = self._fingerprints(), (f"{self.prefix}.c", f"{self.prefix}-structs.cpp")
        wanted = {name: marks[name] for name in tables if name in marks}
        self._compile(wanted, self.toolchain.without_cuda(), title)
        recipe = Recipe(
            self.folder, self.prefix, self.toolchain, self.flags, self.texts, marks, bool(title)
        )
        return self._snapshot(recipe)

    def _fingerprints(self) -> dict[str, str]:
        sources = [name for name in self.texts if Path(name).suffix in self.toolchain.suffixes]
        return Fingerprints(self.folder, self.toolchain, self.flags, self.prefix).of(
            sources, self.texts
        )

    def _compile(self, fingerprints: Mapping[str, str], toolchain: Toolchain, title: str) -> bool:
        """Each object is named for what it is made from, so one that is there is up to date."""
        objects = {source: f"{source}.{mark}.o" for source, mark in fingerprints.items()}
        for outdated in {path.name for path in self.folder.glob("*.o")} - set(objects.values()):
            (self.folder / outdated).unlink()
        return run_ninja(self.folder, self.lock, toolchain.ninja_file(objects, self.flags), title)

    def _snapshot(self, recipe: Recipe | None) -> Path:
        """A copy that is named for its contents, since a process loads a path only once."""
        built = self.folder / LIBRARY
        sources = [*self.texts.values(), ascii(recipe.fingerprints).encode()] if recipe else []
        mark = short_digest(built.read_bytes(), *sources)
        snapshot = self.folder / f"lib{self.prefix}.{mark}.so"
        for older in set(self.folder.glob(f"lib{self.prefix}.*.so")) - {snapshot}:
            older.unlink()  # which does no harm to those who have loaded it
            recipe_file(older).unlink(missing_ok=True)
        if not snapshot.exists():
            if recipe:
                recipe_file(snapshot).write_bytes(pickle.dumps(recipe))
            Path(shutil.copy(built, self.folder / "snapshot-draft")).rename(snapshot)
        return snapshot
