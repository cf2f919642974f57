"""Random views, and the choice of kernel variant."""

import ctypes
import functools
import math
import os
import re
from contextlib import contextmanager

import numpy as np
import pytest

from . import types
from .arrays import upload
from .binding import runtime
from .paths import ROOT

ROUNDS = int(os.environ.get("OPGEN_TEST_ROUNDS", 100))

# OPGEN_FORCE_ in plan.h.
LAYOUT, TILES, ALONG, ACROSS, SPLIT, SHARED_BINS, GLOBAL_BINS, STREAMING, LARGE_TILES = (
    1 << bit for bit in range(9)
)


# Thresholds under which small arrays take the ways of large ones: chunks, clusters, loops and a
# launch for each pass.
SMALL = 1 << 16
SMALL_TUNING = dict(
    gpu_chunk=700, cpu_chunk=700, wave_threads=1, small_map_bytes=1 << 30, tiny_map=0,
    most_row_bytes=32, most_row_threads=64, row_block_bytes=512, clustered_threads=32,
    clustered_bytes=16, largest_cluster=3, early_column_bytes=8, early_column_size=0,
    least_most_packs=1, across_tile_bytes=2048, most_across_tile_bytes=4096, least_shared_bytes=0,
    clustered_stream_bytes=16, spread_threads=0, kept_elements=4,
    kept_gradient_elements=4, spare_registers=1000, long_rows_bytes=16, long_rows_blocks=6,
    long_rows_cluster=2, least_split=16, stream_threads=64, stream_bytes=16, stream_blocks=1,
    least_block_bytes=1024, clustered_block_bytes=1024, scan_threads=64,
    scan_elements=4, most_scan_turns=1 << 20, shortest_guessed_row=0, ahead_bytes=2048,
    least_prefetched_row=0, least_prefetched_call=1024, least_tile=40,
    shortest_searched_row=100,
)  # fmt: skip


@functools.cache
def small_tuning():
    usual = re.findall(
        r"^TUNE\((\w+), ([^)]+)\)", (ROOT / "src/schedule/tuning.def").read_text(), re.M
    )
    values = {name: eval(value) for name, value in usual} | SMALL_TUNING
    assert len(values) == len(usual)
    return (ctypes.c_int * len(values))(*values.values())


@contextmanager
def forced(queue, variant):
    queue.force(variant & ~SMALL)
    runtime().opgen_queue_tune(queue.handle, small_tuning() if variant & SMALL else None)
    try:
        yield
    finally:
        queue.force(0)
        runtime().opgen_queue_tune(queue.handle, None)


def random_shape(rng, most=40_000):
    """Mostly short axes, with a few long enough to fill packs, warps and tiles."""
    shape = []
    for _ in range(rng.choice([0, 1, 2, 2, 2, 3, 3, 4, 6])):
        extent = rng.choice([1, 2, 3, 5, 16, 17, 64, 70, 129, 512, 1000, 9000, 0], p=EXTENT_ODDS)
        shape.append(int(min(extent, max(1, most // math.prod(extent or 1 for extent in shape)))))
    return tuple(rng.permutation(shape).astype(int).tolist())


EXTENT_ODDS = [0.08] * 11 + [0.1, 0.02]


def random_view(rng, queue, name, shape):
    """Random values, with the axes permuted, padded, stepped or reversed in memory."""
    rank = len(shape)
    order = rng.permutation(rank) if rng.random() < 0.5 else np.arange(rank)
    is_plain = rng.random() < 0.4
    steps = [1 if is_plain else rng.choice([1, 1, 1, 1, 2, -1]) for _ in shape]
    pads = [0 if is_plain else rng.choice([0, 0, 1, 3]) for _ in shape]
    whole = [shape[axis] * abs(steps[axis]) + pads[axis] for axis in order]
    values = np.asarray(types.random_values(rng, name, whole))
    base = upload(queue, values, 0 if is_plain else int(rng.integers(3)))
    index = (*(slice(pad, None) for pad in pads), ...)
    stepped = (*(slice(None, None, step) for step in steps), ...)
    return base.view(lambda mirror: mirror.transpose(np.argsort(order))[index][stepped])


def random_broadcast(rng, queue, name, shape):
    """A view that broadcasts to the shape."""
    if rng.random() < 0.6:
        return random_view(rng, queue, name, shape)
    own = [1 if rng.random() < 0.4 else extent for extent in shape]
    return random_view(rng, queue, name, own[rng.integers(len(own) + 1) :])


def variants(table):
    """The kernel that is planned, whose variant is 0, runs with small thresholds too."""
    table = table | {"small thresholds": SMALL} if 0 in table.values() else table
    return pytest.mark.parametrize("variant", table.values(), ids=list(table))


def rounds(queue, variant, *seed):
    with forced(queue, variant):
        # Most rounds compile a specialised kernel of their own.
        for number in range(ROUNDS // 4 if queue.is_specialized else ROUNDS):
            rng = np.random.default_rng([number, variant, *"".join(seed).encode()])
            yield rng, random_shape(rng)


def values(array, shape):
    return np.broadcast_to(array.mirror, shape)


class Reduction:
    """Random axes of a shape, and outputs with or without them."""

    def __init__(self, rng, shape, axes=None):
        self.shape = shape
        self.axes = axes or [axis for axis in range(len(shape)) if rng.random() < 0.5]
        self.named = [
            int(axis - len(shape) * rng.integers(2)) for axis in rng.permutation(self.axes)
        ]
        self.kept = [axis for axis in range(len(shape)) if axis not in self.axes]
        keeps_axes = rng.random() < 0.5
        self.result = [
            extent if axis in self.kept else 1
            for axis, extent in enumerate(shape)
            if keeps_axes or axis in self.kept
        ]
        self.n = np.prod([shape[axis] for axis in self.axes], dtype=int)

    def lines(self, array):
        """With the reduced axes flattened into the last."""
        return (
            values(array, self.shape).transpose(self.kept + self.axes).reshape(*self.result, self.n)
        )


def positions(shape, dtype):
    return np.arange(np.prod(shape, dtype=int)).astype(dtype).reshape(shape)


def shifted_run(rng, queue, t, shape, shift):
    """Contiguous, from so many elements past an aligned address."""
    return upload(queue, np.asarray(types.random_values(rng, t, shape)), shift)


def assert_holds(array, wanted):
    """The view has these values, and nothing else in its memory has changed."""
    memory, mirror = array.memory, array.mirror
    expected = memory.initial.copy()
    if array.size:
        np.ndarray(array.shape, mirror.dtype, expected, array.offset, mirror.strides)[...] = wanted
    layout = f"shape {array.shape}, strides {mirror.strides}"
    np.testing.assert_array_equal(array.read(), wanted, err_msg=layout)
    assert np.array_equal(memory.read(), expected), f"a gap was written: {layout}"


def compose(k, x):
    """Of v -> (k | 1) v + x along the last axis, the running gains and values, by doubling."""
    gain, value, distance = k | 1, x.copy(), 1
    while distance < k.shape[-1]:
        value[..., distance:] += value[..., :-distance] * gain[..., distance:]
        gain[..., distance:] = gain[..., :-distance] * gain[..., distance:]
        distance *= 2
    return gain, value


class Rows(Reduction):
    def __init__(self, rng, queue, shape, axes=None):
        super().__init__(rng, shape, axes)
        self.rng, self.queue = rng, queue
        self.column = [shape[axis] for axis in self.axes]
        self.are_empty = self.n == 0 and np.prod(self.result) > 0

    def view(self, name, shape):
        return random_view(self.rng, self.queue, name, shape)

    def row_input(self, name):
        """And its values, beside the lines."""
        array = self.view(name, [1 if self.rng.random() < 0.3 else own for own in self.result])
        return array, np.broadcast_to(array.mirror, self.result)[..., None]

    def whole(self, lines):
        order = self.kept + self.axes
        return lines.reshape([self.shape[axis] for axis in order]).transpose(np.argsort(order))
