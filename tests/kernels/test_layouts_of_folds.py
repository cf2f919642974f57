"""REDUCE and SCAN of seeded random layouts and axes, through each kernel variant."""

import numpy as np
import pytest
from support import types
from support.arrays import poisoned, upload
from support.binding import ops, probe
from support.layouts import (
    ACROSS,
    ALONG,
    LARGE_TILES,
    LAYOUT,
    SPLIT,
    STREAMING,
    TILES,
    Reduction,
    assert_holds,
    compose,
    positions,
    random_broadcast,
    random_view,
    rounds,
    shifted_run,
    values,
    variants,
)

FOLD_VARIANTS = {
    "planned": 0,
    "along": LAYOUT | ALONG,
    "across": LAYOUT | ACROSS,
    "along, split": LAYOUT | ALONG | SPLIT,
    "along, split, in tiles": LAYOUT | ALONG | SPLIT | TILES,
    "across, split": LAYOUT | ACROSS | SPLIT,
    "across, split, in tiles": LAYOUT | ACROSS | SPLIT | TILES,
    "large tiles": LAYOUT | TILES | LARGE_TILES,
}


@variants(FOLD_VARIANTS)
@pytest.mark.parametrize("t", ["u8", "u32"])
def test_reduce(queue, variant, t):
    for rng, shape in rounds(queue, variant, t):
        how = Reduction(rng, shape)
        x, y = random_view(rng, queue, t, shape), random_broadcast(rng, queue, t, shape)
        r = random_view(rng, queue, "u64", how.result)
        probe["weighted"](queue, x, y, r, axes=how.named)
        terms = how.lines(x) * np.arange(1, how.n + 1, dtype=np.uint64) + how.lines(y)
        assert_holds(r, terms.sum(axis=-1) + np.uint64(how.n))


@pytest.mark.parametrize("t", ["u8", "u32"])
def test_reduce_of_short_aligned_rows(queue, t):
    width = 16 // types.DTYPE[t].itemsize
    for rng, _ in rounds(queue, 0, t):
        rows, n = int(rng.integers(2, 300)), width * int(2 ** rng.uniform(0, 7.2))
        x = upload(queue, types.random_values(rng, t, (rows, n + width)))[:, width:]
        y = upload(queue, types.random_values(rng, t, n))
        r = random_view(rng, queue, "u64", (rows,))
        probe["weighted"](queue, x, y, r, axes=[1])
        terms = x.mirror * np.arange(1, n + 1, dtype=np.uint64) + y.mirror
        assert_holds(r, terms.sum(axis=-1) + np.uint64(n))


@variants({"planned": 0, "columns": ACROSS, "columns, split": ACROSS | SPLIT})
@pytest.mark.parametrize("t", ["u8", "u32"])
def test_reduce_down_columns_of_whole_words(queue, variant, t):
    for rng, _ in rounds(queue, variant, t):
        outer, n, columns = (int(2 ** rng.uniform(0, most)) for most in (2, 9, 7))
        x, y = (shifted_run(rng, queue, t, (outer, n, 4 * columns), 4) for _ in "xy")
        r = random_view(rng, queue, "u64", (outer, 4 * columns))
        probe["weighted"](queue, x, y, r, axes=[1])
        terms = x.mirror * np.arange(1, n + 1, dtype=np.uint64)[:, None] + y.mirror
        assert_holds(r, terms.sum(axis=1) + np.uint64(n))


@variants({"planned": 0, "columns": ACROSS, "columns, split": ACROSS | SPLIT})
@pytest.mark.parametrize("t", ["u8", "u32"])
def test_reduce_down_columns_that_start_anywhere(queue, variant, t):
    """Over two axes, either of which may be the longer."""
    for rng, _ in rounds(queue, variant, t):
        shape = tuple(int(2 ** rng.uniform(0, most)) for most in (6, 2, 6, 7))
        x, y = (shifted_run(rng, queue, t, shape, int(rng.integers(4))) for _ in "xy")
        r = random_view(rng, queue, "u64", shape[1::2])
        probe["weighted"](queue, x, y, r, axes=[0, 2])
        n = shape[0] * shape[2]
        weights = 1 + positions((shape[0], 1, shape[2], 1), np.uint64)
        assert_holds(r, (x.mirror * weights + y.mirror).sum(axis=(0, 2)) + np.uint64(n))


def rows_in_large_tiles(queue, t):
    """Many short ones, which threads take in bundles, or long ones, which they take in packs."""
    for rng, _ in rounds(queue, LAYOUT | TILES | LARGE_TILES, t):
        n = int(2 ** rng.uniform(0, rng.choice([4, 14])))
        shape, shift = (int(rng.integers(1, 2 + 30_000 // n)), n), int(rng.integers(4))
        yield rng, shape, [shifted_run(rng, queue, t, shape, shift) for _ in range(3)]


@pytest.mark.parametrize("t", ["u8", "u32"])
def test_reduce_of_rows_in_large_tiles(queue, t):
    for rng, (rows, n), (x, y, _) in rows_in_large_tiles(queue, t):
        r, gain, value = (random_view(rng, queue, own, (rows,)) for own in ("u64", t, t))
        probe["weighted"](queue, x, y, r, axes=[1])
        terms = x.mirror * np.arange(1, n + 1, dtype=np.uint64) + y.mirror
        assert_holds(r, terms.sum(axis=1) + np.uint64(n))
        probe["compose"](queue, x, y, gain, value, axes=[1])
        assert_holds(value, compose(x.mirror, y.mirror)[1][:, -1])


@pytest.mark.parametrize("t", ["u8", "u32"])
def test_scan_of_rows_in_large_tiles(queue, t):
    for rng, shape, (k, x, alike) in rows_in_large_tiles(queue, t):
        h = [x, alike, shifted_run(rng, queue, t, shape, 1)][rng.integers(3)]
        probe["composed"](queue, k, x, h, axes=[1])
        assert_holds(h, compose(k.mirror, x.mirror)[1])


@variants({"planned": 0, "rows": ALONG, "rows, split": ALONG | SPLIT})
@pytest.mark.parametrize("t", ["u8", "u32"])
def test_reduce_of_rows_that_start_anywhere(queue, variant, t):
    for rng, shape in rounds(queue, variant, t):
        how, shift = Reduction(rng, shape), int(rng.integers(16))
        x, y = (shifted_run(rng, queue, t, shape, shift) for _ in "xy")
        r = random_view(rng, queue, "u64", how.result)
        probe["weighted"](queue, x, y, r, axes=how.named)
        terms = how.lines(x) * np.arange(1, how.n + 1, dtype=np.uint64) + how.lines(y)
        assert_holds(r, terms.sum(axis=-1) + np.uint64(how.n))


@variants(FOLD_VARIANTS)
@pytest.mark.parametrize("t", ["i16", "i32"])
def test_reduce_of_one_array(queue, variant, t):
    """With no position and no second array in the way, more axes merge and more packs align."""
    for rng, shape in rounds(queue, variant, t):
        how = Reduction(rng, shape)
        x, r = random_view(rng, queue, t, shape), random_view(rng, queue, "i64", how.result)
        ops["sum"](queue, x, r, axes=how.named)
        assert_holds(r, how.lines(x).sum(axis=-1, dtype=np.int64))


@variants(FOLD_VARIANTS)
@pytest.mark.parametrize("t", ["u8", "u32"])
def test_ordered_reduce(queue, variant, t):
    for rng, shape in rounds(queue, variant, t):
        how = Reduction(rng, shape)
        k, x = random_broadcast(rng, queue, t, shape), random_view(rng, queue, t, shape)
        outputs = [random_view(rng, queue, t, how.result) for _ in range(2)]
        probe["compose"](queue, k, x, *outputs, axes=how.named)
        running = compose(how.lines(k), how.lines(x))
        for output, own, identity in zip(outputs, running, (1, 0), strict=True):
            assert_holds(output, own[..., -1] if how.n else np.full(how.result, identity))


@variants(FOLD_VARIANTS)
@pytest.mark.parametrize("t", ["u8", "u32", "u64"])
def test_scan(queue, variant, t):
    for rng, shape in rounds(queue, variant, t):
        shape = shape or (1,)
        axis = int(rng.integers(-len(shape), len(shape)))
        k, x = random_broadcast(rng, queue, t, shape), random_view(rng, queue, t, shape)
        h = x if rng.random() < 0.3 else random_view(rng, queue, t, shape)
        probe["composed"](queue, k, x, h, axes=[axis])
        lines = (np.moveaxis(values(array, shape), axis, -1) for array in (k, x))
        assert_holds(h, np.moveaxis(compose(*lines)[1], -1, axis))


@variants(FOLD_VARIANTS)
def test_reverse_scan(queue, variant):
    for rng, shape in rounds(queue, variant, "reverse"):
        shape = shape or (1,)
        axis = int(rng.integers(len(shape)))
        k, x = random_broadcast(rng, queue, "u32", shape), random_view(rng, queue, "u32", shape)
        h = x if rng.random() < 0.3 else random_view(rng, queue, "u32", shape)
        probe["undone"](queue, k, x, h, axes=[axis])
        lines = (np.moveaxis(values(array, shape), axis, -1)[..., ::-1] for array in (k, x))
        wanted = compose(*lines)[1][..., ::-1] + np.arange(shape[axis], dtype=np.uint32)
        assert_holds(h, np.moveaxis(wanted, -1, axis))


def test_typed_reverse_scan(queue):
    k, x = (
        upload(queue, types.random_values(np.random.default_rng(s), "u32", 70_001)) for s in (1, 2)
    )
    h = poisoned(queue, "u32", 70_001)
    probe["undone"].typed(queue, "u32", k, x, h, n=70_001)
    wanted = compose(k.mirror[::-1], x.mirror[::-1])[1][::-1] + np.arange(70_001, dtype=np.uint32)
    assert np.array_equal(h.read(), wanted)


@variants(FOLD_VARIANTS)
def test_exclusive_scan_with_positions(queue, variant):
    for rng, shape in rounds(queue, variant):
        shape = shape or (1,)
        axis = int(rng.integers(len(shape)))
        x, y, mark = (random_view(rng, queue, name, shape) for name in ("i8", "i32", "i64"))
        probe["before"](queue, x, y, mark, axes=[axis])
        assert_holds(y, np.cumsum(x.mirror, axis, dtype=np.int32) - x.mirror)
        assert_holds(mark, x.mirror + 2 * np.indices(shape)[axis] + shape[axis])


@pytest.mark.parametrize("t", ["u8", "u32", "u64"])
def test_streaming_scan(queue, t):
    for rng, _ in rounds(queue, STREAMING, t):
        n = int(2 ** rng.uniform(0, 17))
        k, x, h = (shifted_run(rng, queue, t, (n,), 0) for _ in "kxh")
        h = x if rng.random() < 0.3 else h
        probe["composed"](queue, k, x, h)
        assert_holds(h, compose(k.mirror, x.mirror)[1])


def test_streaming_scan_of_mixed_widths(queue):
    for rng, _ in rounds(queue, STREAMING):
        n = int(2 ** rng.uniform(0, 17))
        x, y, mark = (shifted_run(rng, queue, name, (n,), 0) for name in ("i8", "i32", "i64"))
        probe["before"](queue, x, y, mark)
        assert_holds(y, np.cumsum(x.mirror, dtype=np.int32) - x.mirror)
        assert_holds(mark, x.mirror + 2 * np.arange(n) + n)


def test_the_reference_composes_one_step_at_a_time():
    k, x = (types.random_values(np.random.default_rng(seed), "u32", 77) for seed in (1, 2))
    value, running = 0, []
    for gain, offset in zip(k.tolist(), x.tolist(), strict=True):
        value = ((gain | 1) * value + offset) % 2**32
        running.append(value)
    assert compose(k, x)[1].tolist() == running
