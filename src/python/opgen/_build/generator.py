"""The generator, which the package brings, and what it says of a list."""

import os
import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from .forks import run

PACKAGE = Path(__file__).resolve().parents[1]
GENERATOR = PACKAGE / "bin/opgen"

AnyPath = str | os.PathLike[str]
Manifest = dict[str, list[str]]


class BuildError(RuntimeError):
    """The message has the errors, each at its line in the list. `log` has all that was printed."""

    def __init__(self, message: str, log: str = "") -> None:
        super().__init__(message)
        self.log = log or message


def generate(arguments: Sequence[AnyPath], cc: str) -> str:
    environment = {"OPGEN_CC": cc, **os.environ}
    result = run([GENERATOR, *arguments], env=environment, text=True, errors="replace")
    if result.returncode != 0:
        raise BuildError(result.stderr.strip())
    print(result.stderr, end="", file=sys.stderr)  # its warnings
    return str(result.stdout)


def read_manifest(arguments: Sequence[AnyPath], cc: str) -> Manifest:
    manifest = defaultdict(list)
    for line in generate(["--manifest", *arguments], cc).splitlines():
        key, value = line.split(" ", 1)
        manifest[key].append(value)
    return manifest
