"""Ninja at work in a folder of the cache."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from .forks import start
from .generator import BuildError


def find_ninja() -> str:
    try:
        import ninja
    except ImportError:
        return "ninja"
    return shutil.which("ninja", path=ninja.BIN_DIR) or "ninja"


def run_ninja(folder: Path, lock: int, steps: str, title: str) -> bool:
    """Returns whether there was work. Ninja holds the lock too, since it may outlive us."""
    (folder / "build.ninja").write_bytes(os.fsencode(steps))
    log, worked = [], False
    with start(
        [find_ninja()],
        cwd=folder,
        env={**os.environ, "NINJA_STATUS": "[%f/%t] "},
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
    warnings = dict.fromkeys(line for line in log if re.search(r": warning\b", line))
    print("".join(warnings), end="", file=sys.stderr)
    return worked
