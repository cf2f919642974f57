"""Checks and times one row, for opgen and for each of the Python peers."""

import functools
from collections.abc import Callable
from typing import Any
from unittest import mock

import cupy
import ml_dtypes
import opgen
import torch
import torch._inductor.config
import torch._inductor.runtime.triton_heuristics
from torch.utils._pytree import tree_leaves, tree_map

from .cases import CASES, Call, Case, compile_alone
from .rows import LARGEST_SMALL, Row
from .timing import Contender, race

# Loose enough for every peer's order of summing. The C programs hold opgen to tighter ones.
TOLERANCES = {torch.bfloat16: 1e-2, torch.float16: 2e-3, torch.float32: 1e-3, torch.float64: 1e-9}

# No tuning is taken from a process that shared the GPU, and each process compiles alone.
torch._inductor.config.autotune_local_cache = False
torch._inductor.config.compile_threads = 1


def as_cupy(tensor: Any) -> Any:
    if tensor.dtype == torch.bfloat16:
        return cupy.from_dlpack(tensor.view(torch.int16)).view(ml_dtypes.bfloat16)
    return cupy.from_dlpack(tensor)


def as_torch(array: Any) -> Any:
    if isinstance(array, cupy.ndarray) and array.dtype == ml_dtypes.bfloat16:
        return torch.from_dlpack(array.view("int16")).view(torch.bfloat16)
    return torch.from_dlpack(array)


def flat(result: Any) -> Any:
    return torch.cat([as_torch(part).reshape(-1) for part in tree_leaves(result)])


def peers_of(case: Case) -> dict[str, Call]:
    torch.compiler.reset()
    compiled = case.compile() if case.compile else compile_alone(case.formula)
    peers = {"eager": case.eager, "compiled": compiled, "fused": case.fused, "CuPy": case.cupy}
    return {name: function for name, function in peers.items() if function}


def bind(name: str, function: Call, inputs: list[Any], out: Any) -> Callable[[], Any]:
    if name == "CuPy":
        inputs, out = tree_map(as_cupy, inputs), None if out is None else as_cupy(out)
    if out is None or name == "compiled":
        return functools.partial(function, *inputs)
    if isinstance(function, cupy.ElementwiseKernel):
        return functools.partial(function, *inputs, out)
    return functools.partial(function, *inputs, out=out)


class Problem:
    """A row's data, and the result that is wanted of the first set of it."""

    def __init__(self, case: Case, n: int, sets: int) -> None:
        self.case, self.inputs = case, [case.inputs(n) for _ in range(sets)]
        widen = tree_map(lambda x: x.double() if x.is_floating_point() else x, self.first())
        wanted = case.formula(*widen)
        self.wanted = flat(wanted)
        floats = [x.dtype for x in tree_leaves(self.inputs[0]) if x.is_floating_point()]
        self.dtype = floats[0] if self.wanted.is_floating_point() else self.wanted.dtype
        self.outs = [
            None if case.updates else torch.empty(wanted.shape, dtype=self.dtype, device="cuda")
            for _ in range(sets)
        ]

    def first(self) -> list[Any]:
        """The first set of inputs, or a copy where a call would change it."""
        own: list[Any] = (
            tree_map(torch.clone, self.inputs[0]) if self.case.updates else self.inputs[0]
        )
        return own

    def check(self, name: str, function: Call) -> None:
        inputs, out = self.first(), self.outs[0]
        returned = bind(name, function, inputs, None if out is None else out.fill_(99))()
        got = flat(inputs[0] if self.case.updates else out if returned is None else returned)
        error = (got.double() - self.wanted).norm() / self.wanted.double().norm()
        if not error <= TOLERANCES.get(self.dtype, 0):
            raise ArithmeticError(f"its relative error is {error:.1e}")

    def calls(self, name: str, function: Call) -> list[Callable[[], Any]]:
        return [bind(name, function, *data) for data in zip(self.inputs, self.outs, strict=True)]


def working_peers(problem: Problem, row: Row) -> dict[str, Call]:
    """A peer that fails or is wrong is reported, and not timed."""
    peers = peers_of(problem.case)
    for name, function in list(peers.items()):
        try:
            problem.check(name, function)
        except Exception as error:
            row.failures[name] = f"{type(error).__name__}: {str(error).strip().splitlines()[0]}"
            del peers[name]
    return peers


def warm_caches(row: Row) -> None:
    """Compiles the peers' kernels. Several processes do this at once, before any timing."""
    # Kernels that share the GPU cannot be timed, and trying takes longer than compiling them.
    autotuner = torch._inductor.runtime.triton_heuristics.CachingAutotuner
    with mock.patch.object(autotuner, "bench", return_value=1.0):
        working_peers(Problem(CASES[row.case], row.n, 1), row)
    torch.cuda.empty_cache()
    cupy.get_default_memory_pool().free_all_blocks()


def measure(ops: opgen.Library, row: Row) -> None:
    is_large = row.n > LARGEST_SMALL
    problem = Problem(CASES[row.case], row.n, max(1, 2**28 // row.n) if is_large else 1)
    own = problem.case.opgen(ops)
    problem.check("opgen", own)
    functions = {"opgen": own, **working_peers(problem, row)}
    times = race(
        {name: Contender(problem.calls(name, f), is_large) for name, f in functions.items()}
    )
    row.python_microseconds = times.pop("opgen")
    row.speedups |= {name: time / row.python_microseconds for name, time in times.items()}
