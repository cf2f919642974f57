"""What each operator of a finished build has cost, and how the generator's time grows."""

import re
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

ENTRY = "/// An entry.\nMAP(op{0}, FLOATS, (in T x, in T y, out T z, T a), z = a * x + y + {0})\n"


def compile_seconds(build: Path) -> dict[str, float]:
    """Of each object file, from Ninja's log, in which the last line for a file counts."""
    lines = (line.split("\t") for line in (build / ".ninja_log").read_text().splitlines()[1:])
    return {file: (int(end) - int(start)) / 1000 for start, end, _, file, _ in lines}


def report_operators(build: Path) -> None:
    table = (build / "gen/ops.c").read_text()
    pattern = r'\.name = "(\w+)".*?\.kind = OPGEN_(\w+).*?\.type_count = (\d+)'
    seconds, kinds = compile_seconds(build), defaultdict[str, Counter[str]](Counter)
    print(f"\n{'operator':18}{'types':>6}{'seconds':>9}{'KB':>7}")
    for name, kind, types in re.findall(pattern, table, re.S):
        objects = [
            file for file in seconds if re.search(rf"^libops.*_gen_ops_{name}\.c\w+\.o", file)
        ]
        milliseconds = round(1000 * sum(seconds[file] for file in objects))
        size = sum((build / file).stat().st_size for file in objects)
        print(f"{name:18}{types:>6}{milliseconds / 1000:9.1f}{size / 1000:7.0f}")
        kinds[kind].update(operators=1, types=int(types), milliseconds=milliseconds, size=size)
    for kind, total in kinds.items():
        count, own, bytes_ = (
            total[key] / total["operators"] for key in ("types", "milliseconds", "size")
        )
        print(f"{'the mean ' + kind:18}{count:6.1f}{own / 1000:9.1f}{bytes_ / 1000:7.0f}")
    print(f"libops.so is {(build / 'libops.so').stat().st_size / 1e6:.1f} MB")


def report_generator(build: Path, entries: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "ops.def").write_text("".join(map(ENTRY.format, range(entries))))
        started = time.perf_counter()
        subprocess.run([build / "gen/opgen", "ops.def"], cwd=folder, check=True)
        seconds = time.perf_counter() - started
    print(f"opgen on {entries} entries: {seconds:.2f} s (the target is 2 s for each 1000)")


if __name__ == "__main__":
    report_operators(Path(sys.argv[1]))
    for count in (1000, 10_000):
        report_generator(Path(sys.argv[1]).resolve(), count)
