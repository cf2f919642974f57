"""A case's data, its check, and its times in a CUDA graph."""

import functools
import statistics
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch.utils._pytree import tree_leaves

from .cases import BACKWARD, Case, Input
from .operators import OPERATORS, Call

DTYPES = {"bf16": torch.bfloat16, "f32": torch.float32, "i64": torch.int64}
TOLERANCES = {torch.float8_e4m3fn: 5e-2, torch.bfloat16: 1e-2}
BEYOND_CACHE = 256 << 20  # bytes
LEAST_CALLS, MOST_CALLS, ROUNDS = 6, 64, 7


def random_input(case: Case, given: Input) -> Any:
    if given.type == "i64":
        return torch.randint(case.inputs[0].shape[-1], given.shape, device="cuda")
    tensor = torch.randn(given.shape, dtype=DTYPES[given.type or case.type], device="cuda")
    if given.is_channels_last:
        tensor = tensor.contiguous(memory_format=torch.channels_last)
    return tensor.requires_grad_(case.part == BACKWARD and not given.is_constant)


def step(function: Call, inputs: Sequence[Any], gradients: Sequence[Any]) -> list[Any]:
    """The results, and then any gradients of the inputs."""
    results = tree_leaves(function(*inputs))
    wanted = [own for own in inputs if own.requires_grad]
    found = torch.autograd.grad(results, wanted, gradients) if gradients else ()
    return [*(own.detach() for own in results), *found]


class Problem:
    """Enough sets of inputs that each has left the cache before its next turn."""

    def __init__(self, case: Case, is_timed: bool = True) -> None:
        self.case = case
        first = [random_input(case, own) for own in case.inputs]
        results = tree_leaves(OPERATORS[case.operator].pytorch(*first))
        # A backward reads the inputs and the results' gradients, and writes the inputs'.
        given, made = (sum(own.nbytes for own in part) for part in (first, results))
        self.bytes = 3 * given + 2 * made if case.part == BACKWARD else given + made
        self.results = [own.detach() for own in results] if case.part == BACKWARD else []
        count = min(max(BEYOND_CACHE // given, 2), MOST_CALLS) if is_timed else 1
        self.sets = [self._new_set() for _ in range(count)]

    def _new_set(self) -> tuple[list[Any], list[Any]]:
        inputs = [random_input(self.case, own) for own in self.case.inputs]
        return inputs, [torch.randn_like(own) for own in self.results]

    def error_of(self, function: Call) -> float:
        """The largest of its results' relative errors, each over its type's tolerance."""
        got = step(function, *self.sets[0])
        wide = ([widened(own) for own in part] for part in self.sets[0])
        wanted = step(OPERATORS[self.case.operator].pytorch, *wide)
        least = TOLERANCES.get(DTYPES[self.case.type], 1e-3)
        return max(
            float((own.double() - right.double()).norm() / right.double().norm().clamp_min(1e-30))
            / max(TOLERANCES.get(own.dtype, 0), least)
            for own, right in zip(got, wanted, strict=True)
        )

    def calls(self, function: Call) -> list[Callable[[], Any]]:
        """Each contender gets its results' gradients in the layout that it gave those results."""
        results = tree_leaves(function(*self.sets[0][0]))
        return [
            functools.partial(step, function, inputs, [*map(laid_out_as, gradients, results)])
            for inputs, gradients in self.sets
        ]

    def copies(self, copy: Call) -> list[Callable[[], Any]]:
        """Each reads and writes as many bytes in all."""
        size = max(self.bytes // 32, 1) * 16
        count = min(max(BEYOND_CACHE // size, 2), MOST_CALLS)
        return [functools.partial(copy, torch.rand(size // 4, device="cuda")) for _ in range(count)]


def laid_out_as(tensor: Any, like: Any) -> Any:
    return torch.empty_like(like).copy_(tensor)


def widened(tensor: Any) -> Any:
    if not tensor.is_floating_point():
        return tensor
    return tensor.detach().double().requires_grad_(tensor.requires_grad)


class Replay:
    """A graph of calls, each of which has results of its own."""

    def __init__(self, calls: list[Callable[[], Any]]) -> None:
        calls = calls * -(-LEAST_CALLS // len(calls))
        self.graph, self.count = torch.cuda.CUDAGraph(), len(calls)
        self.graph.capture_begin()
        self.results = [call() for call in calls]
        self.graph.capture_end()

    def microseconds(self) -> float:
        begin, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        for _ in range(3):  # which empties the cache, and lasts until the graph has been queued
            filler().max()
        begin.record()
        self.graph.replay()
        end.record()
        end.synchronize()
        return float(begin.elapsed_time(end)) * 1e3 / self.count


@functools.cache
def filler() -> Any:
    return torch.rand(BEYOND_CACHE // 4, device="cuda")


def race(contenders: dict[str, list[Callable[[], Any]]]) -> dict[str, float]:
    """Microseconds a call: the median of rounds in which all take turns. Needs a side stream."""
    replays = {name: Replay(calls) for name, calls in contenders.items()}
    rounds = [[own.microseconds() for own in replays.values()] for _ in range(1 + ROUNDS)][1:]
    return dict(zip(replays, map(statistics.median, zip(*rounds, strict=True)), strict=True))
