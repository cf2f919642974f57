"""opgen.build: a list to a loaded library, by way of a cache that processes share."""

import contextlib
import fcntl
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from . import _toolchain
from ._fingerprint import Fingerprints, short_digest
from ._library import Library, open_library
from ._toolchain import GENERATOR, LIBRARY, OLDEST_ARCHITECTURE, OLDEST_CUDA, PACKAGE, Toolchain

AnyPath = str | os.PathLike[str]


class BuildError(RuntimeError):
    """The message has the errors, each at its line in the list. `log` has all that was printed."""

    def __init__(self, message: str, log: str = "") -> None:
        super().__init__(message)
        self.log = log or message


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
) -> Library:
    """Compiles what has changed in an operator list, and loads it.

    By default there are GPU kernels where there are both nvcc and a GPU, for this machine's GPUs.
    `gpu_arch`, such as [80, 90], names others. The cache is $OPGEN_CACHE, or ~/.cache/opgen.
    """
    source = Path(path).resolve(strict=True)
    flags = [f"-D{name}={_spelt(value)}" for name, value in (defines or {}).items()]
    flags += [f"-I{Path(folder).resolve()}" for folder in include_dirs]
    toolchain = _choose_toolchain(cuda, gpu_arch)
    folder = _folder_for(source, (prefix, flags, toolchain), cache)
    with _locked(folder) as lock:
        arguments = [f"--prefix={prefix}", *flags, str(source)]
        arguments += [] if toolchain.nvcc else ["--no-cuda"]
        generated = _generate(["--outputs", *arguments], toolchain).splitlines()
        cflags = _generate(["--cflags", *arguments], toolchain).splitlines()
        _generate(["-o", folder / "gen", *arguments], toolchain)
        targets = ", ".join(["the CPU", *(f"sm_{number}" for number in toolchain.architectures)])
        title = f"opgen: {source.name} for {targets}" if progress else ""
        fingerprints = Fingerprints(folder, toolchain, cflags)
        for _ in range(2):  # the second finds nothing to do, unless a header was edited meanwhile
            objects = _objects(folder, fingerprints.of(generated, f"{prefix}-scope.hpp"))
            (folder / "build.ninja").write_bytes(os.fsencode(toolchain.ninja_file(objects, cflags)))
            if not _compile(folder, lock, title):
                break
        return open_library(_snapshot(folder, prefix), prefix)


def _spelt(value: object) -> object:
    return int(value) if isinstance(value, bool) else value  # #if would take True for zero


def _choose_toolchain(cuda: bool | None, gpu_arch: Sequence[int]) -> Toolchain:
    compilers = os.environ.get("CC") or "cc", os.environ.get("CXX") or "c++"
    if cuda is False:
        return Toolchain(*compilers, None, [])
    nvcc = _toolchain.find_nvcc()
    if not nvcc and (cuda or gpu_arch):
        raise BuildError("GPU kernels need nvcc, and it is not on the PATH or under CUDA_HOME")
    architectures = list(gpu_arch) or _toolchain.native_architectures()
    if nvcc and (architectures or cuda):
        _check_ages(nvcc, architectures)
        return Toolchain(*compilers, nvcc, architectures or [_toolchain.DEFAULT_ARCHITECTURE])
    return Toolchain(*compilers, None, [])


def _check_ages(nvcc: str, architectures: Sequence[int]) -> None:
    way_out = "cuda=False builds for the CPU alone"
    version = _toolchain.cuda_version(nvcc)
    if version and version < OLDEST_CUDA:
        found, needed = (".".join(map(str, numbers)) for numbers in (version, OLDEST_CUDA))
        raise BuildError(f"opgen needs CUDA {needed} or later, and {nvcc} is {found}; {way_out}")
    for number in architectures:
        if int(number) < OLDEST_ARCHITECTURE:
            raise BuildError(
                f"opgen needs sm_{OLDEST_ARCHITECTURE} or later, and not sm_{number}; {way_out}"
            )


def _folder_for(source: Path, settings: object, cache: AnyPath | None) -> Path:
    root = cache or os.environ.get("OPGEN_CACHE")
    root = root or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "opgen")
    key = short_digest(ascii((source, settings, PACKAGE)).encode())
    folder = Path(root, f"{source.stem}-{key}").resolve()
    folder.mkdir(parents=True, exist_ok=True)
    with contextlib.suppress(FileExistsError):
        (folder / "opgen").symlink_to(PACKAGE)
    return folder


@contextlib.contextmanager
def _locked(folder: Path) -> Iterator[int]:
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield lock.fileno()


def _generate(arguments: Sequence[AnyPath], toolchain: Toolchain) -> str:
    environment = {"OPGEN_CC": toolchain.cc, **os.environ}
    result = subprocess.run(
        [GENERATOR, *arguments], env=environment, capture_output=True, text=True, errors="replace"
    )
    if result.returncode != 0:
        raise BuildError(result.stderr.strip())
    print(result.stderr, end="", file=sys.stderr)  # its warnings
    return result.stdout


def _objects(folder: Path, fingerprints: Mapping[str, str]) -> dict[str, str]:
    """Each is named for what it is made from, so one that is there is up to date."""
    objects = {source: f"{source}.{mark}.o" for source, mark in fingerprints.items()}
    for outdated in {path.name for path in folder.glob("*.o")} - set(objects.values()):
        (folder / outdated).unlink()
    return objects


def _compile(folder: Path, lock: int, title: str) -> bool:
    """Returns whether there was work. Ninja holds the lock too, since it may outlive us."""
    log, worked = [], False
    with subprocess.Popen(
        [_toolchain.find_ninja()],
        cwd=folder,
        env={**os.environ, "NINJA_STATUS": "[%f/%t] "},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        pass_fds=[lock],
        text=True,
        errors="replace",
    ) as ninja:
        for line in ninja.stdout or []:
            log.append(line)
            is_step = re.match(r"\[\d+/\d+\] ", line) is not None
            worked |= is_step
            if title and is_step:
                print(f"{title} {line.replace('gen/', '', 1)}", end="", file=sys.stderr, flush=True)
    if ninja.returncode != 0:
        errors = dict.fromkeys(line for line in log if re.search(r": (fatal )?error\b", line))
        raise BuildError("".join(errors or log).strip(), "".join(log))
    return worked


def _snapshot(folder: Path, prefix: str) -> Path:
    """A copy that is named for its contents, since a process loads a path only once."""
    snapshot = folder / f"lib{prefix}.{short_digest((folder / LIBRARY).read_bytes())}.so"
    for older in set(folder.glob(f"lib{prefix}.*.so")) - {snapshot}:
        older.unlink()  # which does no harm to those who have loaded it
    if not snapshot.exists():
        Path(shutil.copy(folder / LIBRARY, folder / "snapshot-draft")).rename(snapshot)
    return snapshot
