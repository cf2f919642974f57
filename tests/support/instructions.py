"""Forcing each of the CPU's instruction sets, through libopgen's variable."""

import contextlib
import ctypes

from . import binding

NAMES = ["baseline", "avx2", "avx512"]
CHOSEN = ctypes.c_int.in_dll(binding.runtime(), "opgen_instruction_set")
AVAILABLE = NAMES[: CHOSEN.value + 1]


@contextlib.contextmanager
def forced(name):
    before, CHOSEN.value = CHOSEN.value, NAMES.index(name)
    try:
        yield
    finally:
        CHOSEN.value = before


def each_way(queue):
    """Goes round once for a GPU, and for the CPU once with each instruction set."""
    for name in AVAILABLE if queue.backend == binding.CPU else AVAILABLE[-1:]:
        with forced(name):
            yield name
