"""What each object of a build is made from, by content. No file's date comes into it."""

import functools
import hashlib
import os
import re
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .forks import run
from .generator import PACKAGE
from .toolchain import Toolchain

Texts = dict[str, bytes]  # of the generated files, by name

QUOTED_INCLUDE = re.compile(rb'^#include "(.+)"$', re.MULTILINE)
DIRECTIVE = re.compile(rb"^#(?:include|ifndef|define|undef|endif|pragma).*", re.MULTILINE)
LINE_DIRECTIVE = re.compile(rb"^#line \d+", re.MULTILINE)


def digest(parts: Iterable[bytes]) -> bytes:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).digest()


def short_digest(*parts: bytes) -> str:
    return digest(parts).hex()[:16]


class Fingerprints:
    """Of the sources in a build folder, as the compilers would read them now."""

    def __init__(
        self, folder: Path, toolchain: Toolchain, flags: Sequence[str], scope: str | None
    ) -> None:
        """`scope` is the generated header that includes the user's, if the list names any."""
        self.folder, self.toolchain, self.flags = folder, toolchain, flags
        self.scope = scope

    def of(self, sources: Sequence[str], texts: Texts) -> dict[str, str]:
        probes = {name: (Path(name).suffix, _probe(name, self.scope, texts)) for name in sources}
        with ThreadPoolExecutor() as pool:
            passes = {
                probe: pool.map(self._output, self._commands(*probe))
                for probe in set(probes.values())
            }
            package = _package_digest()
            seen = {probe: digest(outputs) for probe, outputs in passes.items()}
        return {
            name: short_digest(package, seen[probes[name]], _text_digest(name, texts))
            for name in sources
        }

    def _commands(self, suffix: str, probe: bytes) -> list[list[str]]:
        """Preprocessed, it follows each header to where it resolves, and shows the compiler's
        version among the macros."""
        source = Path("gen", f"probe-{short_digest(probe)}{suffix}")
        (self.folder / source).write_bytes(probe)
        return self.toolchain.preprocessors(source, probe, self.flags)

    def _output(self, command: list[str]) -> bytes:
        environment = {**os.environ, "SOURCE_DATE_EPOCH": "0"}  # or __TIME__ would be a change
        return bytes(run(command, cwd=self.folder, env=environment).stdout)


def _probe(name: str, scope: str | None, texts: Texts) -> bytes:
    """What a source reads of the user's code: the scope, and for a KERNEL a file of its own.

    Preprocessing is slow, and this text is the same for many sources.
    """
    if not scope or name.endswith(".c"):
        return b""
    lines = [b'#include "%s"' % os.fsencode(scope)]
    if not texts.keys() >= set(_includes(name, texts)):
        head = texts[name].split(b"\nnamespace ")[0]
        own = texts.keys() & _includes(name, texts)
        generated = {b'#include "%s"' % os.fsencode(file) for file in own}
        lines += [line for line in DIRECTIVE.findall(head) if line not in generated]
    return b"\n".join([*lines, b""])


def _includes(name: str, texts: Texts) -> list[str]:
    return [os.fsdecode(found) for found in QUOTED_INCLUDE.findall(texts[name])]


def reached_from(name: str, texts: Texts) -> list[str]:
    """A generated file, and those that it includes."""
    reached = [name]
    for file in reached:
        reached += sorted(
            {inner for inner in _includes(file, texts) if inner in texts} - set(reached)
        )
    return reached


def _text_digest(name: str, texts: Texts) -> bytes:
    """Line numbers do not change the code."""
    return digest(LINE_DIRECTIVE.sub(b"", texts[file]) for file in reached_from(name, texts))


@functools.cache
def _package_digest() -> bytes:
    files = sorted([*PACKAGE.glob("include/**/*.*"), *PACKAGE.glob("lib/*.a")])
    return digest(file.read_bytes() for file in files)
