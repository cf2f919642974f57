"""Processes that compile side by side, and then time one at a time."""

import functools
import multiprocessing
import os
import types
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import opgen
import torch

from .cases import Case
from .operators import OPERATORS, Call
from .timing import Problem, race

TUNED = {"coordinate_descent_tuning": True, "triton.enable_pdl": True}


class Row(NamedTuple):
    case: Case
    microseconds: dict[str, float]  # of opgen, of its peers, and of a copy
    errors: dict[str, float]  # where 1 is the tolerance


def library() -> Any:
    return opgen.build(Path(__file__).with_name("models.def"), lazy=True, progress=False)


def compiled(function: Call, options: dict[str, Any]) -> Call:
    """From code of its own, so that no other case's graphs are tried first."""

    def call(*inputs: Any) -> Any:
        return function(*inputs)

    own = types.FunctionType(call.__code__.replace(), globals(), closure=call.__closure__)
    made: Call = torch.compile(own, dynamic=False, fullgraph=True, options=options)
    return made


def contenders(case: Case, ops: Any) -> dict[str, Call]:
    operator = OPERATORS[case.operator]
    return {
        "opgen": functools.partial(operator.opgen, ops),
        "eager": operator.pytorch,
        "compiled": compiled(operator.pytorch, {}),
        "tuned": compiled(operator.pytorch, TUNED),
    }


def take_turns_to_tune(gpu: Any) -> None:
    """Inductor chooses among kernels by timing them, which needs the GPU to itself."""
    from torch._inductor import config
    from torch._inductor.runtime.benchmarking import benchmarker

    def alone(*given: Any, timer: Call = benchmarker.benchmark_gpu, **options: Any) -> Any:
        with gpu:
            return timer(
                *given, **options | {"memory_warmup_iters": 10, "max_benchmark_duration": 4}
            )

    benchmarker.benchmark_gpu = alone
    config.compile_threads = 1


def checked(case: Case, ops: Any, gpu: Any) -> tuple[Case, dict[str, Call], dict[str, float]]:
    with gpu:
        problem = Problem(case, is_timed=False)
    functions = contenders(case, ops)
    errors = {name: problem.error_of(function) for name, function in functions.items()}
    if not errors["opgen"] <= 1:
        raise ArithmeticError(f"{case.name}: opgen's error is {errors['opgen']} tolerances")
    del problem
    torch.cuda.empty_cache()
    return case, functions, errors


def timed(ops: Any, case: Case, functions: dict[str, Call], errors: dict[str, float]) -> Row:
    """The driver's copy is at times far slower than a kernel's, so the quicker of them counts."""
    problem = Problem(case)
    calls = {name: problem.calls(function) for name, function in functions.items()}
    times = race(calls | {"copy": problem.copies(ops.copy), "clone": problem.copies(torch.clone)})
    times["copy"] = min(times["copy"], times.pop("clone"))
    del problem, calls
    torch.cuda.empty_cache()
    return Row(case, times, errors)


def work(waiting: Any, gpu: Any, all_compiled: Any) -> list[Row]:
    take_turns_to_tune(gpu)
    with torch.cuda.stream(torch.cuda.Stream()):
        try:
            ops = library()
            ready = [checked(case, ops, gpu) for case in iter(waiting.get, None)]
        finally:
            all_compiled.wait()
        with gpu:
            return [timed(ops, *own) for own in ready]


def measure(cases: list[Case]) -> Iterator[Row]:
    context, count = multiprocessing.get_context("spawn"), min(os.cpu_count() or 1, len(cases))
    with context.Manager() as shared, ProcessPoolExecutor(count, context) as pool:
        waiting, gpu, all_compiled = shared.Queue(), shared.Lock(), shared.Barrier(count)
        for case in [*reversed(cases), *[None] * count]:  # the last take longest
            waiting.put(case)
        for job in [pool.submit(work, waiting, gpu, all_compiled) for _ in range(count)]:
            yield from job.result()
