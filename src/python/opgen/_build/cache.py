"""The folders that builds work in. Processes share them, and a fault in one costs only time."""

import atexit
import contextlib
import errno
import functools
import json
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from .fingerprint import short_digest
from .forks import locked
from .generator import PACKAGE, AnyPath, BuildError

Result = TypeVar("Result")
PRODUCTS = (".o", ".so", ".recipe")  # all else is written again at each build
FAULTS = ("EACCES", "EDQUOT", "EEXIST", "EFBIG", "ENOENT", "ENOSPC", "ENOTDIR", "EPERM", "EROFS")


def cache_root(named: AnyPath | None) -> Path:
    """libopgen follows the same rule for NVRTC's kernels."""
    root = named or os.environ.get("OPGEN_CACHE")
    return Path(root or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "opgen")).resolve()


def _checksums(folder: Path) -> dict[str, str]:
    files = (path for path in folder.iterdir() if path.suffix in PRODUCTS)
    return {path.name: short_digest(path.read_bytes()) for path in files}


def _discard_damage(folder: Path) -> None:
    """A product that is not listed is a killed build's, and got its name only once it was whole."""
    found, listing = _checksums(folder), folder / "checksums"
    try:
        listed = dict(json.loads(listing.read_bytes())) if listing.exists() else {}
    except (ValueError, TypeError):
        listed = dict.fromkeys(found)
    for name, checksum in found.items():
        if listed.get(name, checksum) != checksum:
            (folder / name).unlink()


@contextlib.contextmanager
def _workplace(folder: Path) -> Iterator[int]:
    """Makes it as a Toolchain expects it, and holds its lock."""
    (folder / "gen").mkdir(parents=True, exist_ok=True)
    with contextlib.suppress(FileExistsError):
        (folder / "opgen").symlink_to(PACKAGE)
    with locked(folder / "lock") as lock:
        _discard_damage(folder)
        try:
            yield lock
        finally:
            (folder / "checksums").write_text(json.dumps(_checksums(folder)))


def _remove_if_ours(folder: str, process: int) -> None:
    if os.getpid() == process:
        shutil.rmtree(folder, ignore_errors=True)


@functools.cache
def _spare_root() -> Path:
    folder = tempfile.mkdtemp(prefix="opgen-")
    atexit.register(_remove_if_ours, folder, os.getpid())
    return Path(folder).resolve()


def _is_the_caches_fault(error: Exception) -> bool:
    if isinstance(error, BuildError):
        codes = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EACCES)
        return any(os.strerror(code) in error.log for code in codes)
    return errno.errorcode.get(getattr(error, "errno", 0)) in FAULTS


def work_in(folder: Path, work: Callable[[Path, int], Result]) -> Result:
    """Calls work(folder, lock). If that cannot be written, a temporary one takes its place."""
    try:
        with _workplace(folder) as lock:
            return work(folder, lock)
    except (OSError, BuildError) as error:
        if not _is_the_caches_fault(error):
            raise
    spare = _spare_root() / folder.name
    with _workplace(spare) as lock:
        return work(spare, lock)
