"""usage: python -m bench.scoreboard BUILD_FOLDER [WORDS THAT CHOOSE CASES]"""

import dataclasses
import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import cupy
import opgen
import torch

from . import peers, report
from .rows import Row

SUITES = ["map", "fold", "scatter", "layout", "kernel"]
BYTES_A_WORKER = 12 << 30


def rows_from_c(build: Path) -> list[Row]:
    """The programs of bench/ say which rows there are, and time opgen beside CUB."""
    with tempfile.NamedTemporaryFile("r") as file:
        for suite in SUITES:
            environment = {**os.environ, "OPGEN_BENCH_ROWS": file.name}
            subprocess.run(build / f"bench/bench-{suite}", env=environment, check=True)
        return [Row(**json.loads(line)) for line in file]


def warm_caches(rows: list[Row]) -> None:
    workers = min(os.cpu_count() or 1, torch.cuda.mem_get_info()[0] // BYTES_A_WORKER)
    print(f"\nCompiling the peers' kernels in {workers} processes", flush=True)
    with ProcessPoolExecutor(max(workers, 1), multiprocessing.get_context("spawn")) as pool:
        list(pool.map(peers.warm_caches, reversed(rows)))  # the last are the slowest


def main(build: Path, words: list[str]) -> None:
    rows = [row for row in rows_from_c(build) if not words or any(w in row.case for w in words)]
    warm_caches(rows)
    ops, folder = opgen.load(build / "libops.so"), build / "scoreboard"
    folder.mkdir(exist_ok=True)
    with (folder / "rows.jsonl").open("w") as log:
        for row in rows:
            peers.measure(ops, row)
            print(json.dumps(dataclasses.asdict(row)), file=log, flush=True)
            print(f"{row.case:34} {row.size:5} {row.score:6.2f}x {row.best_peer}", flush=True)

    setting = f"an {torch.cuda.get_device_name()}, with CUDA {torch.version.cuda}, "
    setting += f"PyTorch {torch.__version__.split('+')[0]} and CuPy {cupy.__version__}"
    (folder / "scoreboard.md").write_text(report.markdown(rows, setting))
    report.draw(rows, folder / "scoreboard.svg")
    print("", *report.summary(rows), f"The table and the chart are in {folder}.", sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2:])
