"""Timing from Python, by the method of bench/harness.cuh."""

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


def race(contenders: dict[str, Contender]) -> dict[str, float]:
    """Microseconds a call: medians of rounds in which all take turns."""
    times = {name: [contender.time(1)] for name, contender in contenders.items()}
    quick = {name: contenders[name] for name in times if times[name][0] < SLOW_MICROSECONDS}
    counts = {}
    for name, contender in quick.items():
        most = 100 if contender.is_gated else 400
        counts[name] = max(2, min(int(ROUND_MICROSECONDS / contender.time(2)), most))
        times[name].clear()
    for _ in range(ROUNDS):
        for name, contender in quick.items():
            times[name].append(contender.time(counts[name]))
    return {name: statistics.median(own) for name, own in times.items()}
