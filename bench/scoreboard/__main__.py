"""Times opgen beside its peers: on the scoreboard's rows, and on shapes drawn from a seed."""

import argparse
import dataclasses
import importlib.metadata
import json
import multiprocessing
import os
import subprocess
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from types import SimpleNamespace
from typing import TextIO

import cupy
import opgen
import torch

from . import peers, report, shapes
from .fusions import FUSIONS
from .rows import Row

SUITES = ["map", "fold", "scatter", "layout", "kernel"]
BYTES_A_WORKER = 20 << 30  # one that checks a large row against f64 holds over 18 GiB
DRAWN, WORST = 150, 30


def rows_from_c(build: Path, suites: list[str], is_irregular: bool = False) -> list[Row]:
    """The programs of bench/ say which rows there are, and time opgen beside CUB."""
    with tempfile.NamedTemporaryFile("r") as file:
        for suite in suites:
            environment = {**os.environ, "OPGEN_BENCH_ROWS": file.name}
            subprocess.run(build / f"bench/bench-{suite}", env=environment, check=True)
        return [Row(**json.loads(line), is_irregular=is_irregular) for line in file]


def irregular_suites(build: Path) -> list[str]:
    """Those whose rows are timed from C alone."""
    if (build / "bench/bench-ragged").exists():
        return ["irregular", "ragged"]
    print("The ragged rows are left out: they need cuSPARSE, of a full CUDA Toolkit.")
    return ["irregular"]


def warm_caches(rows: list[Row]) -> None:
    torch.cuda.empty_cache()
    workers = min(os.cpu_count() or 1, torch.cuda.mem_get_info()[0] // BYTES_A_WORKER)
    print(f"\nCompiling the peers' kernels in {workers} processes", flush=True)
    with ProcessPoolExecutor(max(workers, 1), multiprocessing.get_context("spawn")) as pool:
        list(pool.map(peers.warm_caches, reversed(rows)))  # the first are the quickest


def record(row: Row, log: TextIO) -> None:
    print(json.dumps(dataclasses.asdict(row)), file=log, flush=True)
    print(f"{row.score:6.2f}x {row.best_peer:9} {row.size:7} {row.case}", flush=True)


def measure(ops: object, rows: list[Row], log: TextIO, eager_only: bool = False) -> None:
    for row in rows:
        peers.measure(ops, row, eager_only)
        record(row, log)


def operators_of(build: Path) -> object:
    """Those of ops.def and of transformer.def."""
    libraries = [opgen.load(build / f"lib{prefix}.so") for prefix in ("ops", "model")]
    return SimpleNamespace(**{name: own[name] for own in libraries for name in own})


def setting(from_c: Row) -> str:
    cub = f"{from_c.cub_version // 100_000}.{from_c.cub_version // 100 % 1000}"
    return (
        f"an {torch.cuda.get_device_name()}, with CUDA {torch.version.cuda}, CUB {cub}, "
        f"PyTorch {torch.__version__.split('+')[0]}, CuPy {cupy.__version__} and "
        f"Liger {importlib.metadata.version('liger-kernel')}"
    )


def main(build: Path, words: list[str], seed: int) -> None:
    def chosen(rows: list[Row]) -> list[Row]:
        return [row for row in rows if not words or any(word in row.case for word in words)]

    from_c = rows_from_c(build, SUITES)
    irregular = chosen(rows_from_c(build, irregular_suites(build), is_irregular=True))
    rows = chosen(from_c + [*map(Row.of, shapes.FROM_MODELS), *map(Row.of, FUSIONS)])
    drawn = chosen([Row.of(job) for job in shapes.draw(seed, DRAWN)])
    ops, folder = operators_of(build), build / "scoreboard"
    folder.mkdir(exist_ok=True)
    with (folder / "rows.jsonl").open("w") as log:
        for row in irregular:
            record(row, log)
        measure(ops, drawn, log, eager_only=True)
        # A case is in danger where eager is close, or where the copy shows room to do better.
        worst = sorted(drawn, key=lambda row: min(row.score, row.of_copy))[:WORST]
        warm_caches(rows + worst)
        measure(ops, rows + worst, log)

    rows += irregular
    (folder / "scoreboard.md").write_text(report.markdown(rows, drawn, seed, setting(from_c[0])))
    report.draw(rows, folder / "scoreboard.svg")
    print("", *report.summary(rows, drawn), f"The tables and the chart are in {folder}.", sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m bench.scoreboard", description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("words", nargs="*", help="keeps the cases whose names hold any of these")
    parser.add_argument("--seed", type=int, default=200)
    given = parser.parse_intermixed_args()
    main(given.build.resolve(), given.words, given.seed)
