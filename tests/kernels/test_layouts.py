"""MAP and SCATTER of seeded random shapes, strides and offsets, through each kernel variant."""

import numpy as np
import pytest
from support import types
from support.arrays import poisoned, upload
from support.binding import probe
from support.layouts import (
    ALONG,
    GLOBAL_BINS,
    LARGE_TILES,
    LAYOUT,
    SHARED_BINS,
    SPLIT,
    TILES,
    assert_holds,
    positions,
    random_broadcast,
    random_view,
    rounds,
    shifted_run,
    values,
    variants,
)

MAP_VARIANTS = {
    "planned": 0,
    "tiles": LAYOUT | TILES,
    "small tiles": LAYOUT | TILES | SPLIT,
    "large tiles": LAYOUT | TILES | LARGE_TILES,
}


@variants(MAP_VARIANTS)
@pytest.mark.parametrize("t", ["u8", "u16", "u32", "u64"])
def test_map(queue, variant, t):
    for rng, shape in rounds(queue, variant, t):
        x, y = (random_broadcast(rng, queue, t, shape) for _ in "xy")
        z = random_view(rng, queue, t, shape)
        probe["weave"](queue, x, y, z)
        assert_holds(z, 5 * z.mirror + 3 * x.mirror + y.mirror + positions(shape, z.mirror.dtype))


@variants(MAP_VARIANTS)
def test_map_of_mixed_widths(queue, variant):
    for rng, shape in rounds(queue, variant):
        x, y = (random_broadcast(rng, queue, name, shape) for name in ("u8", "u16"))
        wide, narrow = (random_view(rng, queue, name, shape) for name in ("u32", "u8"))
        probe["spread"](queue, x, y, wide, narrow)
        assert_holds(wide, 65536 * values(x, shape).astype(np.uint32) + y.mirror)
        assert_holds(narrow, (values(x, shape) ^ y.mirror).astype(np.uint8))


def input_of_a_run(rng, queue, t, shape, shift):
    """Laid out as the output is, or shifted against it, or broadcast."""
    way = rng.integers(4)
    own = [1 if way >= 2 and rng.random() < 0.5 else extent for extent in shape]
    return shifted_run(rng, queue, t, own, shift if way == 0 else int(rng.integers(16)))


@pytest.mark.parametrize("t", ["u8", "u16", "u32", "u64"])
def test_map_to_one_run(queue, t):
    for rng, shape in rounds(queue, LAYOUT | ALONG, t):
        shift = int(rng.integers(16))
        x, y = (input_of_a_run(rng, queue, t, shape, shift) for _ in "xy")
        z = shifted_run(rng, queue, t, shape, shift)
        probe["weave"](queue, x, y, z)
        assert_holds(z, 5 * z.mirror + 3 * x.mirror + y.mirror + positions(shape, z.mirror.dtype))


def test_map_of_mixed_widths_to_one_run(queue):
    for rng, shape in rounds(queue, LAYOUT | ALONG):
        shift = int(rng.integers(16))
        x, y = (input_of_a_run(rng, queue, name, shape, shift) for name in ("u8", "u16"))
        wide, narrow = (shifted_run(rng, queue, name, shape, shift) for name in ("u32", "u8"))
        probe["spread"](queue, x, y, wide, narrow)
        assert_holds(wide, 65536 * values(x, shape).astype(np.uint32) + y.mirror)
        assert_holds(narrow, (values(x, shape) ^ y.mirror).astype(np.uint8))


def regular_input(rng, queue, t, shape):
    """Whole, unaligned, broadcast or transposed: the ways of the kernel for aligned outputs."""
    way, (outer, rows, columns) = rng.integers(5), shape
    held = [shape, (outer, rows, columns + 3), (outer, rows, 1), (columns,), (outer, columns, rows)]
    array = upload(queue, types.random_values(rng, t, held[way]))
    return array[..., 3:] if way == 1 else array.view(lambda m: m.mT) if way == 4 else array


def regular_shape(rng):
    rows, columns = (16 * int(rng.choice([1, 3, 4, 8, 13])) for _ in range(2))
    return int(rng.integers(1, 4)), rows + (rng.random() < 0.2), columns


@pytest.mark.parametrize("t", ["u8", "u16", "u32", "u64"])
def test_map_to_aligned_rows(queue, t):
    for rng, _ in rounds(queue, 0, t):
        shape = regular_shape(rng)
        x, y = (regular_input(rng, queue, t, shape) for _ in "xy")
        z = upload(queue, types.random_values(rng, t, (*shape[:2], shape[2] + 16)))[..., 16:]
        probe["weave"](queue, x, y, z)
        assert_holds(z, 5 * z.mirror + 3 * x.mirror + y.mirror + positions(shape, z.mirror.dtype))


def test_map_of_mixed_widths_to_aligned_rows(queue):
    for rng, _ in rounds(queue, 0):
        shape = regular_shape(rng)
        x, y = (regular_input(rng, queue, name, shape) for name in ("u8", "u16"))
        wide, narrow = (poisoned(queue, name, shape) for name in ("u32", "u8"))
        probe["spread"](queue, x, y, wide, narrow)
        assert_holds(wide, 65536 * values(x, shape).astype(np.uint32) + y.mirror)
        assert_holds(narrow, (values(x, shape) ^ y.mirror).astype(np.uint8))


@variants({"planned": 0, "shared": SHARED_BINS, "global": GLOBAL_BINS})
@pytest.mark.parametrize("t", ["u8", "i32", "i64"])
def test_scatter(queue, variant, t):
    for rng, shape in rounds(queue, variant, t):
        k, x = random_broadcast(rng, queue, "i64", shape), random_view(rng, queue, t, shape)
        sums = random_view(rng, queue, t, (int(rng.choice([0, 1, 7, 300, 20_000])),))
        probe["add_within"](queue, sums, k, x)
        wanted, k = sums.mirror.copy(), values(k, shape)
        inside = (k >= 0) & (k < sums.size)
        np.add.at(wanted, k[inside], x.mirror[inside])
        assert_holds(sums, wanted)
