"""What each object of a build is made from, by content. No file's date comes into it."""

import hashlib
import os
import re
import subprocess
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ._toolchain import PACKAGE, Toolchain

QUOTED_INCLUDE = re.compile(rb'^#include "(.+)"$', re.MULTILINE)
DIRECTIVE = re.compile(rb"^#(?:include|ifndef|define|undef|endif|pragma).*", re.MULTILINE)
LINE_DIRECTIVE = re.compile(rb"^#line \d+", re.MULTILINE)


def digest(parts: Iterable[bytes]) -> bytes:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).digest()


def short_digest(*parts: bytes) -> str:
    return digest(parts).hex()[:16]


class Fingerprints:
    """Of the sources in a build folder, as the compilers would read them now."""

    def __init__(self, folder: Path, toolchain: Toolchain, flags: Sequence[str]) -> None:
        self.folder, self.toolchain, self.flags = folder, toolchain, flags

    def of(self, generated: Sequence[str], scope: str) -> dict[str, str]:
        texts = {name: (self.folder / "gen" / name).read_bytes() for name in generated}
        sources = [name for name in generated if Path(name).suffix in self.toolchain.suffixes]
        probes = {name: (Path(name).suffix, _probe(name, scope, texts)) for name in sources}
        with ThreadPoolExecutor() as pool:
            seen = {probe: pool.submit(self._read, *probe) for probe in set(probes.values())}
        package = _package_digest()
        return {
            name: short_digest(package, seen[probes[name]].result(), _text_digest(name, texts))
            for name in sources
        }

    def _read(self, suffix: str, probe: bytes) -> bytes:
        """Preprocessed, it follows each header to where it resolves, and shows the compiler's
        version among the macros."""
        source = Path("gen", f"probe-{short_digest(probe)}{suffix}")
        (self.folder / source).write_bytes(probe)
        environment = {**os.environ, "SOURCE_DATE_EPOCH": "0"}  # or __TIME__ would be a change
        return digest(
            subprocess.run(command, cwd=self.folder, env=environment, capture_output=True).stdout
            for command in self.toolchain.preprocessors(source, self.flags)
        )


def _probe(name: str, scope: str, texts: dict[str, bytes]) -> bytes:
    """What a source reads of the user's code: the scope, and for a KERNEL a file of its own.

    Preprocessing is slow, and this text is the same for many sources.
    """
    if name.endswith(".c"):
        return b""
    lines = [b'#include "%s"' % os.fsencode(scope)]
    if not texts.keys() >= set(_includes(name, texts)):
        generated = {b'#include "%s"' % os.fsencode(file) for file in texts}
        lines += [line for line in DIRECTIVE.findall(texts[name]) if line not in generated]
    return b"\n".join([*lines, b""])


def _includes(name: str, texts: dict[str, bytes]) -> list[str]:
    return [os.fsdecode(found) for found in QUOTED_INCLUDE.findall(texts[name])]


def _text_digest(name: str, texts: dict[str, bytes]) -> bytes:
    """Of a generated file and those that it includes. Line numbers do not change the code."""
    reached = [name]
    for file in reached:
        reached += sorted(set(_includes(file, texts)) & set(texts) - set(reached))
    return digest(LINE_DIRECTIVE.sub(b"", texts[file]) for file in reached)


def _package_digest() -> bytes:
    files = sorted([*PACKAGE.glob("include/**/*.*"), *PACKAGE.glob("lib/*.a")])
    return digest(file.read_bytes() for file in files)
