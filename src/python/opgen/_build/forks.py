"""A fork copies the files that other threads have open. A child that kept a lock, or the end of a
compiler's pipe, would hold up everyone who waits on it for as long as it lived."""

import contextlib
import fcntl
import os
import subprocess
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

_no_fork = threading.RLock()
_locks: set[int] = set()


def _drop_locks() -> None:
    while _locks:
        os.close(_locks.pop())
    _no_fork.release()


os.register_at_fork(
    before=_no_fork.acquire, after_in_parent=_no_fork.release, after_in_child=_drop_locks
)


@contextlib.contextmanager
def locked(path: Path) -> Iterator[int]:
    with _no_fork:
        lock = os.open(path, os.O_WRONLY | os.O_CREAT, 0o666)
        _locks.add(lock)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield lock
    finally:
        with _no_fork:
            _locks.remove(lock)
            os.close(lock)


def start(command: Sequence[Any], **options: Any) -> subprocess.Popen[Any]:
    with _no_fork:  # until the child's ends of the pipes are closed here
        return subprocess.Popen(command, stdout=subprocess.PIPE, **options)


def run(command: Sequence[Any], **options: Any) -> subprocess.CompletedProcess[Any]:
    with start(command, stderr=subprocess.PIPE, **options) as process:
        output, errors = process.communicate()
    return subprocess.CompletedProcess(command, process.returncode, output, errors)
