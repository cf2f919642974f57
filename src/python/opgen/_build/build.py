"""opgen.build: a list to a loaded library, by way of a cache that processes share."""

import os
import pickle
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from .._library import Library, open_library
from .cache import cache_root, work_in
from .fingerprint import short_digest
from .generator import PACKAGE, AnyPath, list_options, read_manifest
from .lazy import Recipe, recipe_file
from .ninja import run_ninja
from .toolchain import LIBRARY, Toolchain, choose_toolchain


def build(
    path: AnyPath,
    *,
    prefix: str = "ops",
    defines: Mapping[str, object] | None = None,
    include_dirs: Sequence[AnyPath] = (),
    only: Sequence[str] = (),
    cuda: bool | None = None,
    gpu_arch: Sequence[int] = (),
    cache: AnyPath | None = None,
    progress: bool = True,
    lazy: bool = False,
    cpu_arch: str = "all",
    specialize: bool = True,
) -> Library:
    """Compiles what has changed in an operator list, and loads it.

    A `path` that is no file may name an installed list: "array_api", "norms" or "transformer".
    `only` keeps subsets of operators' combinations, each as in "add: T == f32".
    By default there are GPU kernels for this machine's GPUs, if it has any, and nvcc or NVRTC.
    `gpu_arch`, such as [80, 90], names others. The cache is $OPGEN_CACHE, or ~/.cache/opgen.
    With `lazy`, each type of an operator is compiled when it is first called, for that device.
    With `cpu_arch="native"`, the CPU's code is for this machine alone, and compiles sooner.
    With `specialize=False`, NVRTC compiles nothing.
    """
    source, root = _find_list(path), cache_root(cache)
    toolchain = choose_toolchain(cuda, gpu_arch, cpu_arch, bool(lazy), bool(specialize))
    arguments = [str(source), *list_options(prefix, defines, include_dirs, only)]
    arguments += ["--lazy"] * bool(lazy) + ["--on-demand"] * toolchain.uses_nvrtc
    arguments += ["--no-cuda"] * (not toolchain.nvcc and not (lazy and toolchain.uses_nvrtc))
    title = f"opgen: {source.name} for {', '.join(['the CPU', *toolchain.gpus])}" * bool(progress)

    def compile_and_load(folder: Path, lock: int) -> Library:
        recipe = _generate(folder, arguments, Recipe(root, folder, prefix, toolchain, bool(lazy), bool(progress)))
        return open_library(_Build(recipe, lock, title).finish(), prefix)

    key = short_digest(ascii((arguments, toolchain, PACKAGE)).encode())
    return work_in(root / f"{source.stem}-{key}", compile_and_load)


def define(text: str, **options: Any) -> Library:
    """A lazy `build` of the list in a string. Its headers are sought from the working directory."""
    content = text.encode()

    def saved(folder: Path, _: int) -> Path:
        file = folder / "defined.def"
        if not file.exists() or file.read_bytes() != content:
            (folder / "draft").write_bytes(content)
            (folder / "draft").rename(file)
        return file

    file = work_in(cache_root(options.get("cache")) / f"text-{short_digest(content)}", saved)
    folders = [*options.get("include_dirs", ()), *[Path.cwd()] * ('"' in text)]
    return build(file, **{"lazy": True, **options, "include_dirs": folders})


def _find_list(path: AnyPath) -> Path:
    installed = {file.name: file for file in (PACKAGE / "share/opgen/lists").glob("*.def")}
    name = f"{os.fspath(path).removesuffix('.def')}.def"
    if name in installed and not Path(path).is_file():
        return installed[name]
    return Path(path).resolve(strict=True)


def _generate(folder: Path, arguments: list[str], recipe: Recipe) -> Recipe:
    manifest = read_manifest(["-o", folder / "gen", *arguments], recipe.toolchain.cc)
    names = [name for name in manifest["output"] if name not in manifest["instances"]]
    recipe.flags, recipe.has_headers = manifest["flag"], bool(manifest["header"])
    recipe.texts = {name: (folder / "gen" / name).read_bytes() for name in names}
    return recipe


class _Build:
    """Of one list, in a folder whose lock is held."""

    def __init__(self, recipe: Recipe, lock: int, title: str) -> None:
        self.recipe, self.lock, self.title = recipe, lock, title
        self.folder, self.prefix = recipe.folder, recipe.prefix

    def finish(self) -> Path:
        if self.recipe.is_lazy:
            self._compile_table()
        else:
            self._compile_all()
        return self._snapshot()

    def _compile_all(self) -> None:
        for _ in range(2):  # the second finds nothing to do, unless a header was edited meanwhile
            if not self._compile(self._fingerprints(), self.recipe.toolchain):
                break

    def _compile_table(self) -> None:
        marks = self.recipe.fingerprints = self._fingerprints()
        self._compile({name: marks[name] for name in self.recipe.tables()}, self.recipe.toolchain.without_cuda())

    def _fingerprints(self) -> dict[str, str]:
        suffixes = self.recipe.toolchain.suffixes
        return self.recipe.fingerprints_in(self.folder, [name for name in self.recipe.texts if Path(name).suffix in suffixes])

    def _compile(self, fingerprints: Mapping[str, str], toolchain: Toolchain) -> bool:
        """Each object is named for what it is made from, so one that is there is up to date."""
        objects = {source: f"{source}.{mark}.o" for source, mark in fingerprints.items()}
        for outdated in {path.name for path in self.folder.glob("*.o")} - set(objects.values()):
            (self.folder / outdated).unlink()
        return run_ninja(self.folder, self.lock, toolchain.ninja_file(objects, self.recipe.flags), self.title)

    def _snapshot(self) -> Path:
        """A copy that is named for its contents, since a process loads a path only once."""
        built, recipe = self.folder / LIBRARY, self.recipe
        sources = [*recipe.texts.values(), ascii(recipe.fingerprints).encode()] * recipe.is_lazy
        snapshot = self.folder / f"lib{self.prefix}.{short_digest(built.read_bytes(), *sources)}.so"
        for older in set(self.folder.glob(f"lib{self.prefix}.*.so")) - {snapshot}:
            older.unlink()  # which does no harm to those who have loaded it
            recipe_file(older).unlink(missing_ok=True)
        draft = self.folder / "snapshot-draft"
        if not recipe_file(snapshot).exists():
            draft.write_bytes(pickle.dumps(recipe))
            draft.rename(recipe_file(snapshot))
        if not snapshot.exists():
            Path(shutil.copy(built, draft)).rename(snapshot)
        return snapshot
