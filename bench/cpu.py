"""The CPU back end beside PyTorch and NumPy, on one thread and on all. Prints Markdown."""

import argparse
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
import opgen
import scipy.special
import torch

Call = Callable[[], Any]

SHAPES = ["257x509", "4099x77", "6007x8009"]  # the last fits no cache
TYPES = {"f32": torch.float32, "bf16": torch.bfloat16}
# An operator with no `out` then reuses its memory, and pays for no page faults.
KEEP_FREED_MEMORY = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(1 << 40)}
ROUNDS, ROUND_SECONDS = 7, 0.004
HOPELESS = 3  # times the other peer's first time, after which a peer is not timed again


@dataclass
class Case:
    name: str
    ours: Call
    pytorch: Call
    numpy: Call
    exact: Call  # in f64


def as_numpy(tensor: torch.Tensor) -> Any:
    if tensor.dtype == torch.bfloat16:
        return tensor.view(torch.int16).numpy().view(ml_dtypes.bfloat16)
    return tensor.numpy()


def alike(ops: Any, title: str, name: str, out: Any, *inputs: Any, **axis: int) -> Case:
    """For an operator that has the same name in all three."""
    theirs = getattr(torch, name)
    dim = list(axis.values())
    arrays = [as_numpy(x) for x in inputs]
    return Case(
        title,
        partial(getattr(ops, name), *inputs, out=out, **axis),
        partial(theirs, *inputs, *dim, out=out),
        partial(getattr(np, name), *arrays, out=as_numpy(out), **axis),
        lambda: theirs(*(x.double() for x in inputs), *dim),
    )


def numpy_layer_norm(x: Any, w: Any, b: Any) -> Any:
    return (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5) * w + b


def fused_cases(ops: Any, x: torch.Tensor, out: torch.Tensor) -> Iterator[Case]:
    a, (w, b) = as_numpy(x), torch.randn(2, x.shape[1], dtype=x.dtype)
    yield Case(
        "gelu",
        lambda: ops.gelu(x, out=out),
        lambda: torch._C._nn.gelu(x, out=out),
        lambda: a * scipy.special.ndtr(a),
        lambda: torch.nn.functional.gelu(x.double()),
    )
    yield Case(
        "softmax",
        lambda: ops.softmax(x, out=out),
        lambda: torch._softmax(x, -1, False, out=out),
        lambda: scipy.special.softmax(a, -1),
        lambda: x.double().softmax(-1),
    )
    yield Case(
        "layer_norm",
        lambda: ops.layer_norm(x, w, b, out=out),
        lambda: torch.layer_norm(x, w.shape, w, b),
        lambda: numpy_layer_norm(a, as_numpy(w), as_numpy(b)),
        lambda: torch.layer_norm(x.double(), w.shape, w.double(), b.double()),
    )


def cases(ops: Any, shape: list[int], dtype: torch.dtype) -> Iterator[Case]:
    x, y, out = (torch.randn(shape, dtype=dtype) for _ in range(3))
    yield alike(ops, "add", "add", out, x, y)
    yield alike(ops, "transposed add", "add", out, x, y.view(shape[::-1]).T)
    yield alike(ops, "exp", "exp", out, x)
    yield alike(ops, "tanh", "tanh", out, x)
    for name in ("sum", "amax", "amin", "cumsum"):
        for axis in (0, 1):
            own = out if name == "cumsum" else x.new_empty(shape[1 - axis])
            yield alike(ops, f"{name}, axis {axis}", name, own, x, axis=axis)
    yield from fused_cases(ops, x, out)


def check(case: Case) -> None:
    """A sum's terms have both signs, so an error counts beside the results' usual size too."""
    got, exact = case.ours(), case.exact()
    step = torch.finfo(got.dtype).eps * (1 if got.dtype == torch.bfloat16 else 32)
    allowed = step * (exact.abs() + exact.abs().mean())
    if not ((got - exact).abs() <= allowed).all():
        sys.exit(f"{case.name} is wrong")


def seconds(call: Call, repeats: int) -> float:
    start = time.perf_counter()
    for _ in range(repeats):
        call()
    return (time.perf_counter() - start) / repeats


def speed_ratio(case: Case) -> tuple[float, float, str]:
    """The better peer's time over ours, ours, and that peer's initial. They take turns."""
    calls = {"ours": case.ours, "P": case.pytorch, "N": case.numpy}
    case.pytorch()
    first = {name: seconds(call, 1) for name, call in calls.items()}
    if first["N"] < ROUND_SECONDS:
        first = {name: min(seconds(call, 1) for _ in range(5)) for name, call in calls.items()}
    if first["N"] > HOPELESS * first["P"]:
        del calls["N"]
    times: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(ROUNDS):
        for name, call in calls.items():
            times[name].append(seconds(call, max(1, int(ROUND_SECONDS / first[name]))))
    medians = {name: statistics.median(own) for name, own in times.items()}
    ours = medians.pop("ours")
    peer = min(medians, key=medians.__getitem__)
    return medians[peer] / ours, ours, peer


def print_table(library: Path, shapes: list[str], only: str) -> None:
    ops = opgen.load(library)
    cells: dict[str, list[str]] = {}
    ratios = []
    for shape in shapes:
        for dtype in TYPES.values():
            for case in cases(ops, [int(side) for side in shape.split("x")], dtype):
                if only in case.name:
                    check(case)
                    ratio, ours, peer = speed_ratio(case)
                    cells.setdefault(case.name, []).append(
                        f"{ours * 1e6:,.0f} us, {ratio:.2f}x {peer}"
                    )
                    ratios.append(ratio)
    titles = [f"{shape} {name}" for shape in shapes for name in TYPES]
    for row in [["", *titles], ["---"] * (len(titles) + 1), *([n, *c] for n, c in cells.items())]:
        print(f"| {' | '.join(row)} |")
    mean = statistics.geometric_mean(ratios)
    print(f"\nThe geometric mean is {mean:.2f}x, and the lowest {min(ratios):.2f}x.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder of libops.so")
    parser.add_argument("--shapes", nargs="+", default=SHAPES, metavar="ROWSxCOLUMNS")
    parser.add_argument("--only", default="", help="the cases whose names have this")
    parser.add_argument("--here", action="store_true", help="with this process's threads alone")
    given = parser.parse_args()
    if given.here:
        print_table(given.build / "libops.so", given.shapes, given.only)
        return
    print(f"PyTorch {torch.__version__}, NumPy {np.__version__}")
    for threads in sorted({1, len(os.sched_getaffinity(0))}):
        print(f"\n### Threads: {threads}\n", flush=True)
        environment = {**os.environ, **KEEP_FREED_MEMORY, "OMP_NUM_THREADS": str(threads)}
        subprocess.run([*sys.orig_argv, "--here"], env=environment, check=True)


if __name__ == "__main__":
    main()
