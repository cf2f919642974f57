"""Timing from Python, by the method of bench/harness.cuh."""

import functools
import itertools
import statistics
import time
from collections.abc import Callable, Iterator
from typing import Any

import torch

ROUNDS, ROUND_MICROSECONDS = 9, 2000
SLOW_MICROSECONDS = 20_000  # a contender this slow gets one round


class Contender:
    """Takes its calls in turn. Each has its own data, and keeps its result until its next turn."""

    def __init__(self, calls: list[Callable[[], Any]], is_gated: bool) -> None:
        self.turns: Iterator[tuple[int, Callable[[], Any]]] = itertools.cycle(enumerate(calls))
        self.results = [call() for call in calls]
        self.is_gated, self.host_microseconds = is_gated, 0.0

    def time(self, count: int) -> float:
        begin, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        if self.is_gated:  # the GPU waits until the host has queued every call
            cycles_a_microsecond = 2000
            wait = 100 + 1.5 * (count + 1) * min(self.host_microseconds, SLOW_MICROSECONDS)
            torch.cuda._sleep(int(wait * cycles_a_microsecond))
        self._call(1)
        begin.record()
        started = time.perf_counter()
        self._call(count)
        self.host_microseconds = (time.perf_counter() - started) * 1e6 / count
        end.record()
        end.synchronize()
        return float(begin.elapsed_time(end)) * 1e3 / count

    def _call(self, count: int) -> None:
        for at, call in itertools.islice(self.turns, count):
            self.results[at] = call()


def copies(bytes_moved: int, sets: int) -> Contender:
    """A device copy that reads and writes so many bytes in all."""
    pairs = [torch.randint(256, (2, bytes_moved // 512 * 256), dtype=torch.uint8, device="cuda")]
    pairs += [pairs[0].clone() for _ in range(sets - 1)]
    return Contender([functools.partial(to.copy_, source) for to, source in pairs], is_gated=True)


def race(contenders: list[tuple[str, Contender]]) -> dict[str, float]:
    """Microseconds a call for the fastest of each name: medians of rounds that all share."""
    times = {contender: [contender.time(1)] for _, contender in contenders}
    counts = {}
    for contender in [own for own in times if times[own][0] < SLOW_MICROSECONDS]:
        most = 100 if contender.is_gated else 400
        counts[contender] = max(2, min(int(ROUND_MICROSECONDS / contender.time(2)), most))
        times[contender].clear()
    for _ in range(ROUNDS):
        for contender, count in counts.items():
            times[contender].append(contender.time(count))
    medians = [(name, statistics.median(times[contender])) for name, contender in contenders]
    return {name: min(time for own, time in medians if own == name) for name, _ in medians}
