"""opgen.sources: a list's instances, for setuptools to compile with a project's own flags."""

import functools
import os
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from .generator import AnyPath, BuildError, Manifest, generate, list_options, read_manifest
from .toolchain import find_nvcc, is_at_least

ARCHITECTURE = re.compile(r"(-arch|--gpu-architecture|-gencode|--generate-code|-code)(=|$)")


class Needs(NamedTuple):
    """What a generated file needs beyond the flags of its extension."""

    options: tuple[str, ...] = ()
    has_architectures: bool = False
    called_by_way_of: tuple[str, ...] = ()  # the generator's arguments, for an as_called(...)


_needs: dict[str, Needs] = {}  # by real path
_headers: dict[str, list[str]] = {}  # likewise, the other generated files of each one's list


def sources(
    path: AnyPath,
    folder: AnyPath,
    *,
    prefix: str = "ops",
    defines: Mapping[str, object] | None = None,
    include_dirs: Sequence[AnyPath] = (),
    only: Sequence[str] = (),
) -> list[str]:
    """Writes the files of a list's INSTANCES and EXPANDs into `folder`, and returns the sources.

    Under setuptools each gets its entry's arch(...) and flags(...), and those of as_called(...)
    are written once the extension's other sources have been compiled.
    """
    arguments = ["--standalone", "-o", os.path.abspath(folder), os.path.abspath(path)]
    arguments += list_options(prefix, defines, include_dirs, only)
    manifest = read_manifest(arguments, _cc())
    units = [*manifest["instances"], *manifest["called"]]
    headers = [os.path.join(folder, name) for name in manifest["output"] if name not in units]
    for name in units:
        key = os.path.realpath(os.path.join(folder, name))
        _needs[key], _headers[key] = _needs_of(name, manifest, arguments), headers
    return [os.path.join(folder, name) for name in units]


def _cc() -> str:
    return os.environ.get("CC") or "cc"


def _needs_of(name: str, manifest: Manifest, arguments: list[str]) -> Needs:
    lines = (line.split(" ", 1) for line in manifest["file-option"])
    options = [option for file, option in lines if file == name]
    nvcc = name in manifest["file-linking"] and find_nvcc()
    if nvcc and is_at_least(nvcc, manifest["linking-cuda"][0]):
        options += manifest["linking"]
    called = arguments * (name in manifest["called"])
    return Needs(tuple(options), name in manifest["file-architectures"], tuple(called))


# ---- Within setuptools


def adapt(distribution: Any) -> None:
    """Only a whole extension has flags, so its build_ext learns to compile it in parts."""
    if not _needs:
        return

    class build_ext(distribution.get_command_class("build_ext")):  # type: ignore[misc]
        def build_extension(self, extension: Any) -> None:
            for source in map(os.path.realpath, extension.sources):
                extension.depends = sorted({*extension.depends, *_headers.get(source, [])})
            if getattr(self.compiler.compile, "func", None) is not _compile_in_parts:
                self.compiler.compile = functools.partial(_compile_in_parts, self.compiler.compile)
            super().build_extension(extension)

    distribution.cmdclass["build_ext"] = build_ext


def _compile_in_parts(
    compile_all: Callable[..., list[str]], files: list[str], *others: Any, **settings: Any
) -> list[str]:
    parts = defaultdict(list)
    for file in files:
        parts[_needs.get(os.path.realpath(file), Needs())].append(file)
    flags, objects = settings.pop("extra_postargs", None) or [], list[str]()
    if len(parts) > 1 and "nvcc_dlink" in flags:
        raise BuildError("with dlink, no entry can have as_called(...), arch(...) or flags(...)")
    for needs in sorted(parts, key=lambda needs: needs.called_by_way_of):
        if needs.called_by_way_of:
            generate([*needs.called_by_way_of, "--objects", *objects], _cc())
        objects += compile_all(parts[needs], *others, extra_postargs=_with(needs, flags), **settings)
    return objects


def _with(needs: Needs, flags: Any) -> Any:
    """PyTorch's extensions may have a list for each compiler."""
    if isinstance(flags, dict):
        return {**flags, "nvcc": _with(needs, flags.get("nvcc", []))}
    kept, is_value = [], False
    for flag in flags:
        match = ARCHITECTURE.match(flag) if needs.has_architectures else None
        kept += [] if match or is_value else [flag]
        is_value = bool(match and not match[2])
    return [*kept, *needs.options]
