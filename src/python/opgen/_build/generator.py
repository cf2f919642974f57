"""The generator, which the package brings, and what it says of a list."""

import os
import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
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


def list_options(
    prefix: str, defines: Mapping[str, object] | None, folders: Sequence[AnyPath], only: Sequence[str]
) -> list[str]:
    options = [f"--prefix={prefix}"]
    options += [f"-D{name}={_spelt(value)}" for name, value in (defines or {}).items()]
    options += [f"-I{Path(folder).resolve()}" for folder in folders]
    return options + [f"--only={subset}" for subset in ([only] if isinstance(only, str) else only)]


def _spelt(value: object) -> object:
    return int(value) if isinstance(value, bool) else value  # #if would take True for zero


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
