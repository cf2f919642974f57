"""Checks and times one row, for opgen and for each of the Python peers."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from unittest import mock

import cupy
import ml_dtypes
import torch
import torch._inductor.config
import torch._inductor.runtime.triton_heuristics
from torch.utils._pytree import tree_leaves, tree_map

from .cases import CASES, Call, Case, compile_alone
from .fusions import Fusion, fused_case_of
from .jobs import case_of
from .rows import Row
from .timing import Contender, copies, race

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
    parts = [as_torch(part).reshape(-1) for part in tree_leaves(result)]
    return torch.cat([own.float() if own.dtype == torch.float8_e4m3fn else own for own in parts])


def with_optional_out(formula: Call) -> Call:
    def call(*inputs: Any, out: Any = None) -> Any:
        result = formula(*inputs)
        return result.contiguous() if out is None else out.copy_(result)

    return call


def peers_of(case: Case) -> dict[str, Call]:
    torch.compiler.reset()
    formula = case.formula if case.allocates else with_optional_out(case.formula)
    compiled = case.compile() if case.compile else compile_alone(formula)
    peers = {"eager": case.eager, "compiled": compiled, "fused": case.fused, "CuPy": case.cupy}
    peers["Liger"] = case.liger
    return {name: function for name, function in peers.items() if function}


def bind(name: str, function: Call, inputs: list[Any], out: Any) -> Callable[[], Any]:
    if name == "CuPy":
        inputs, out = tree_map(as_cupy, inputs), None if out is None else as_cupy(out)
    if out is None:
        return functools.partial(function, *inputs)
    if isinstance(function, cupy.ElementwiseKernel):
        return functools.partial(function, *inputs, out)
    return functools.partial(function, *inputs, out=out)


@dataclass(frozen=True)
class Form:
    """One way to call opgen or a peer."""

    name: str
    function: Call
    allocates: bool


def case_in(row: Row) -> Case:
    if isinstance(row.job, Fusion):
        return fused_case_of(row.job)
    return case_of(row.job) if row.job else CASES[row.case]


class Problem:
    """A row's data, and the result that is wanted of the first set of it."""

    def __init__(self, row: Row, sets: int) -> None:
        self.row, self.case = row, case_in(row)
        self.inputs = [self.case.inputs(row.n) for _ in range(sets)]
        widen = tree_map(lambda x: x.double() if x.is_floating_point() else x, self.first())
        wanted = self.case.formula(*widen)
        self.wanted = flat(wanted)
        if self.wanted.is_floating_point():
            floats = [x.dtype for x in tree_leaves(self.inputs[0]) if x.is_floating_point()]
            self.wanted = self.wanted.to(floats[0])
        has_outs = not (self.case.updates or self.case.allocates)
        self.outs = [self.wanted.new_empty(wanted.shape) if has_outs else None for _ in range(sets)]

    def first(self) -> list[Any]:
        """The first set of inputs, or a copy where a call would change it."""
        may_change = self.case.updates or self.case.liger
        own: list[Any] = tree_map(torch.clone, self.inputs[0]) if may_change else self.inputs[0]
        return own

    def forms(self, name: str, function: Call) -> list[Form]:
        """In a small row each contender counts with the faster of its two. A large one hides the
        host's time, so torch.compile allocates for nothing, which spares it any extra copy."""
        if self.row.is_large or self.case.updates or self.case.allocates:
            return [Form(name, function, allocates=self.case.allocates or name == "compiled")]
        return [Form(name, function, allocates) for allocates in (False, True)]

    def check(self, form: Form) -> None:
        inputs, out = self.first(), None if form.allocates else self.outs[0]
        returned = bind(form.name, form.function, inputs, None if out is None else out.fill_(99))()
        got = flat(inputs[0] if self.case.updates else out if returned is None else returned)
        if torch.equal(got.to(self.wanted.dtype), self.wanted):
            return
        wanted = self.wanted.double()
        error = (got.double() - wanted).norm() / wanted.norm()
        if self.case.error:
            error = self.case.error(returned, *inputs)
        if not error <= TOLERANCES.get(self.wanted.dtype, 0):
            raise ArithmeticError(f"its relative error is {error:.1e}")

    def contender(self, form: Form) -> Contender:
        calls = [
            bind(form.name, form.function, inputs, None if form.allocates else out)
            for inputs, out in zip(self.inputs, self.outs, strict=True)
        ]
        return Contender(calls, self.row.is_large)


def working_forms(problem: Problem, peers: dict[str, Call]) -> list[Form]:
    """A peer that fails is reported, and not timed. One that is inaccurate is both."""
    working = []
    for form in (form for peer in peers.items() for form in problem.forms(*peer)):
        try:
            problem.check(form)
        except Exception as error:
            cause = f"{type(error).__name__}: {str(error).strip().splitlines()[0]}"
            problem.row.failures[form.name] = cause
            if not isinstance(error, ArithmeticError):
                continue
        working.append(form)
    return working


def warm_caches(row: Row) -> None:
    """Compiles the peers' kernels. Several processes do this at once, before any timing."""
    # Kernels that share the GPU cannot be timed, and trying takes longer than compiling them.
    autotuner = torch._inductor.runtime.triton_heuristics.CachingAutotuner
    with mock.patch.object(autotuner, "bench", return_value=1.0):
        problem = Problem(row, 1)
        working_forms(problem, peers_of(problem.case))
    del problem
    torch.cuda.empty_cache()
    cupy.get_default_memory_pool().free_all_blocks()


def measure(ops: object, row: Row, eager_only: bool = False) -> None:
    problem = Problem(row, row.sets)
    own = problem.forms("opgen", problem.case.opgen(ops))
    for form in own:
        problem.check(form)
    eager = problem.case.eager
    peers = {"eager": eager} if eager_only and eager else peers_of(problem.case)
    forms = own + working_forms(problem, peers)
    contenders = [(form.name, problem.contender(form)) for form in forms]
    contenders += (
        [("copy", copies(row.job.bytes_moved, row.sets))] if row.job and row.is_large else []
    )
    times = race(contenders)
    row.python_microseconds = times.pop("opgen")
    if "copy" in times:
        row.of_copy = times.pop("copy") / row.python_microseconds
    row.speedups |= {name: time / row.python_microseconds for name, time in times.items()}
