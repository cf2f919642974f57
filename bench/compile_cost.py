"""What specialised kernels take to compile, for sm_90. The tests' stub stands in for a driver."""

import importlib
import math
import multiprocessing
import os
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import opgen

from .markdown import table

stub = importlib.import_module("tests.support.stub")
LIST = Path(__file__).resolve().parents[1] / "ops.def"
ROUNDS, SHAPES, LARGEST_EXTENT = 5, 10_000, 8192
Call = Callable[[Any, int, int], object]


def array(shape: Any) -> Any:
    return stub.Array(np.empty(shape, np.float16))


def calling(name: str, inputs: str, outputs: str, **keywords: Any) -> Call:
    """Each letter is an array: a whole one, a column or a row. Or it is an epsilon."""

    def call(ops: Any, rows: int, n: int) -> object:
        shapes = {"w": (rows, n), "c": n, "r": rows}
        given = [1e-6 if letter == "e" else array(shapes[letter]) for letter in inputs]
        return ops[name](*given, out=tuple(array(shapes[letter]) for letter in outputs), **keywords)

    return call


FORWARD = {
    "a bias": calling("add", "wc", "w"),
    "sum of rows": calling("sum", "w", "r", axis=1),
    "sum of columns": calling("sum", "w", "c", axis=0),
    "cumsum of rows": calling("cumsum", "w", "w", axis=1),
    "rms_norm": calling("rms_norm", "wc", "w"),
}
BACKWARD = {
    "softmax's backward": calling("softmax_backward", "ww", "w"),
    "rms_norm's backward": calling("rms_norm_backward", "wcew", "wc"),
    "layer_norm's backward": calling("layer_norm_backward", "wccew", "wcc"),
}
DRAWS: dict[str, Callable[[random.Random], int]] = {
    "uniform": lambda rng: rng.randint(1, LARGEST_EXTENT),
    "log-uniform": lambda rng: round(math.pow(LARGEST_EXTENT, rng.random())),
}


def compile_for(call: Call, shapes: set[tuple[int, int]]) -> tuple[int, float]:
    """How many kernels an empty cache gains, and the seconds that the calls take."""
    with tempfile.TemporaryDirectory() as cache:
        options: dict[str, Any] = {"defines": {"OPGEN_GRADIENTS": 1}, "gpu_arch": [90]}
        ops = opgen.build(LIST, cache=cache, lazy=True, progress=False, **options)
        started = time.perf_counter()
        for shape in shapes:
            call(ops, *shape)
        return len([*Path(cache).glob("nvrtc-*/*/*/*")]), time.perf_counter() - started


def first_call(call: Call) -> str:
    return f"{statistics.median(compile_for(call, {(4096, 4096)})[1] for _ in range(ROUNDS)):.2f}"


def many_shapes(call: Call, draw: Callable[[random.Random], int]) -> str:
    rng, shapes = random.Random(0), set[tuple[int, int]]()
    while len(shapes) < SHAPES:
        shapes.add((draw(rng), draw(rng)))
    return "{} kernels, {:.0f} s".format(*compile_for(call, shapes))


def main() -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # where the stub lists its launches
    rows = [[name, first_call(call)] for name, call in (FORWARD | BACKWARD).items()]
    print(*table(["first call, of f16 4096 x 4096", "seconds"], rows), sep="\n", flush=True)
    rows = [
        [name, *(many_shapes(call, draw) for draw in DRAWS.values())]
        for name, call in FORWARD.items()
    ]
    print(*table([f"{SHAPES:,} shapes, with extents", *DRAWS], rows), sep="\n", flush=True)


if __name__ == "__main__":
    os.environ.update(stub.environment())  # which the loader reads only as a process starts
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        pool.apply(main)
