"""Lengths and alignments, from nothing to more than 2^32 elements."""

import numpy as np
import pytest
from support import types
from support.arrays import POISON, given, poisoned, upload
from support.binding import VALUE_ERROR, ops
from support.compare import assert_same
from support.refusal import refused


@pytest.mark.parametrize("t", ["u8", "f16", "f32", "f64"])
@pytest.mark.parametrize("moved", ["x", "y", "z", "xyz"])
def test_every_offset_and_short_length(queue, t, moved):
    values = types.array(t, np.arange(96))
    x, y, add = upload(queue, values), upload(queue, values), ops["add"]
    for offset in range(16):
        starts = [offset if name in moved else 0 for name in "xyz"]
        z = poisoned(queue, t, (71, 96))  # a row for each length
        wanted = z.mirror.copy()
        for n in range(71):
            own = [slice(start, start + n) for start in starts]
            add.typed(queue, t, x[own[0]], y[own[1]], z[n, own[2]], n=n)
            wanted[n, own[2]] = values[own[0]] + values[own[1]]
        assert_same(z.read(), wanted)


@pytest.mark.parametrize("t", ["u8", "i64"])
@pytest.mark.parametrize("offset", [0, 3])
def test_lengths_around_every_tile(queue, t, offset):
    for n in (2**power + step for power in range(7, 18) for step in (-1, 0, 1)):
        y = poisoned(queue, t, n, offset)
        ops["iota"].typed(queue, t, y, 5, n=n)
        assert_same(y.read(), (np.arange(n) + 5).astype(types.DTYPE[t]))


@pytest.mark.large
def test_a_long_narrow_array_has_tiles_of_its_own(queue):
    """Alone, and in a batch beside a short one."""
    long, short = (np.arange(n, dtype=np.uint32).astype(np.int16) for n in (2**26 + 2051, 5000))
    x, y = upload(queue, long), upload(queue, short)
    ops["neg"](queue, x, x)
    assert_same(x.read(), -long)
    ops["neg"](queue, x, x, y, y, batch=2)
    assert_same(x.read(), long)
    assert_same(y.read(), -short)


@pytest.mark.parametrize("offset", [0, 1])
def test_an_output_may_be_an_input(queue, offset):
    x = given(queue, "f32", np.arange(100_003), offset)
    ops["add"](queue, x, x, x)
    assert_same(x.read(), list(2 * np.arange(100_003)))


def test_empty_arrays_may_be_null(queue):
    ops["add"].typed(queue, "f32", None, None, None, n=0)
    ops["add"](queue, *[queue.tensor(None, "f32", (3, 0))] * 3)
    y = poisoned(queue, "f32", 2)
    with refused(VALUE_ERROR, "an index is out of range"):
        ops["take"](queue, queue.tensor(None, "f32", (0,)), given(queue, "i64", [0, 1]), y)
        y.read()


def chunks(queue, address, size, step=1 << 26):
    chunk = np.empty(step, np.uint8)
    for start in range(0, size, step):
        length = min(step, size - start)
        queue.copy(chunk.ctypes.data, address + start, length)
        yield chunk[:length]


@pytest.mark.large
@pytest.mark.parametrize("n", [2**31 - 2, 2**32 + 5])
def test_more_elements_than_32_bits_count(queue, n):
    guard = np.full(64, POISON, np.uint8)
    address = queue.alloc(n + guard.size)
    try:
        queue.copy(address + n, guard.ctypes.data, guard.size)
        ops["fill"].typed(queue, "u8", address, 7, n=n)
        assert all(chunk.min() == chunk.max() == 7 for chunk in chunks(queue, address, n))
        ops["add"].typed(queue, "u8", address + 1, address + 1, address + 1, n=n - 1)
        assert all(chunk.min() == chunk.max() == 14 for chunk in chunks(queue, address + 1, n - 1))
        assert_same(next(chunks(queue, address + n, guard.size)), guard)
    finally:
        queue.free(address)
