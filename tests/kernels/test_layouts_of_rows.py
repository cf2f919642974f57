"""ROW over seeded random layouts and axes, through each kernel variant."""

import numpy as np
import pytest
from support import types
from support.arrays import given, poisoned, upload
from support.binding import probe
from support.compare import assert_same
from support.layouts import (
    ACROSS,
    ALONG,
    SPLIT,
    Rows,
    assert_holds,
    compose,
    forced,
    positions,
    random_broadcast,
    rounds,
    variants,
)

ROW_VARIANTS = {
    "planned": 0,
    "staged, split": ALONG | SPLIT,
    "general": ACROSS,
    "general, split": ACROSS | SPLIT,
}


def knit(x, z, w, r, by):
    """Of lines. Returns z, the totals and the sums."""
    x, z, w, r = (array.astype(np.uint64) for array in (x, z, w, r))
    n, word = x.shape[-1], np.uint64(2**32 - 1)
    i, row_index = positions(n, np.uint64), positions((*x.shape[:-1], 1), np.uint64)
    top = (x ^ z).max(-1, keepdims=True, initial=0)
    low = (z + w & word).min(-1, keepdims=True, initial=word)
    total = ((z ^ top) * (i + 1) + low).sum(-1, keepdims=True) + r + np.uint64(n)
    sums = (x * (row_index + 1) + top).sum(tuple(range(x.ndim - 1)))
    return z + total * w + by + i, total[..., 0], sums.astype(np.uint32)


@variants(ROW_VARIANTS)
@pytest.mark.parametrize("t", ["u16", "u32"])
def test_every_extent_of_argument(queue, variant, t):
    for rng, shape in rounds(queue, variant, "knit", t):
        rows = Rows(rng, queue, shape)
        if rows.are_empty:
            continue
        x, z = random_broadcast(rng, queue, "u8", shape), rows.view(t, shape)
        w, (r, of_rows) = rows.view(t, rows.column), rows.row_input(t)
        total, sums = rows.view("u64", rows.result), rows.view("u32", rows.column)
        probe["knit"](queue, x, z, w, r, total, sums, given(queue, t, [7]), axes=rows.named)
        wanted = knit(rows.lines(x), rows.lines(z), w.mirror.reshape(-1), of_rows, 7)
        assert_holds(z, rows.whole(wanted[0]).astype(types.DTYPE[t]))
        assert_holds(total, wanted[1])
        assert_holds(sums, wanted[2].reshape(rows.column))


def lifted(x, w, r):
    y = x + (x * w).sum(-1, keepdims=True) + r
    return y.astype(np.uint16), (x ^ x.max(-1, keepdims=True, initial=0)).astype(np.uint8)


@variants(ROW_VARIANTS)
def test_axes_in_any_order(queue, variant):
    for rng, shape in rounds(queue, variant, "lifted"):
        rows = Rows(rng, queue, shape)
        is_in_place = rng.random() < 0.3
        y, low = rows.view("u16", shape), rows.view("u8", shape)
        x = y if is_in_place else random_broadcast(rng, queue, "u16", shape)
        w, (r, of_rows) = rows.view("u32", rows.column), rows.row_input("u8")
        probe["lifted"](queue, x, w, r, y, low, axes=rows.named)
        wanted = lifted(rows.lines(x), w.mirror.reshape(-1), of_rows)
        assert_holds(y, rows.whole(wanted[0]))
        assert_holds(low, rows.whole(wanted[1]))


def check_turned(queue, rows, x, z, y):
    w, picked = rows.view("u8", rows.column), rows.view("u64", rows.result)
    k = rows.rng.integers(-1, rows.n + 1, rows.result)
    probe["turned"](queue, x, w, given(queue, "i32", k), z, y, picked, axes=rows.named)
    wide, small = (rows.lines(own).astype(np.int64) for own in (x, z))
    i, first, w = np.arange(rows.n), wide[..., :1], w.mirror.reshape(-1)
    third, is_picked = (wide * w)[..., 2:3].sum(-1, keepdims=True), i == k[..., None]
    total = np.where(is_picked, wide + first, small).sum(-1) + positions(k.shape, np.int64)
    assert_holds(picked, np.asarray(total, np.uint64))
    assert_holds(y, rows.whole(np.where(is_picked, first, wide + third + i)).astype(np.uint16))
    assert_holds(z, rows.whole(small + w).astype(np.uint8))


@variants({"planned": 0, "staged, split": ALONG | SPLIT})
def test_picked_elements_and_rows_of_three(queue, variant):
    for rng, shape in rounds(queue, variant, "turned"):
        rows = Rows(rng, queue, shape)
        if rng.random() < 0.6:
            axis = int(rng.choice([len(shape), rng.integers(len(shape) + 1)]))
            rows = Rows(rng, queue, (*shape[:axis], 3, *shape[axis:]), [axis])
        if 0 not in shape:
            check_turned(queue, rows, *(rows.view(t, rows.shape) for t in ("u16", "u8", "u16")))


@variants(ROW_VARIANTS)
def test_folds_of_the_list_keep_their_order_and_positions(queue, variant):
    for rng, shape in rounds(queue, variant, "listed"):
        rows = Rows(rng, queue, shape)
        if 0 in shape:
            continue
        k, x = rows.view("u32", shape), random_broadcast(rng, queue, "u32", shape)
        value, total = rows.view("u32", rows.result), rows.view("u64", rows.result)
        probe["listed"](queue, k, x, value, total, axes=rows.named)
        k, x = rows.lines(k), rows.lines(x)
        hashed = compose(k, x)[1][..., -1:]
        assert_holds(value, hashed[..., 0])
        weighted = x * (positions(rows.n, np.uint64) + 1) + (k ^ hashed)
        assert_holds(total, weighted.sum(-1) + np.uint64(rows.n))


@variants({"planned": 0, "split": SPLIT})
@pytest.mark.parametrize("n", [1, 3, 8, 31, 64, 197, 500, 1032, 4099])
def test_contiguous_rows_at_every_offset(queue, variant, n):
    rng = np.random.default_rng(n)
    x, w, r = (types.random_values(rng, *own) for own in [("u16", (9, n)), ("u32", n), ("u8", 9)])
    for offset in range(9):
        y, low = poisoned(queue, "u16", x.shape, 3 * offset), poisoned(queue, "u8", x.shape, offset)
        inputs = upload(queue, x, offset), upload(queue, w, offset // 2), upload(queue, r)
        with forced(queue, variant):
            probe["lifted"].typed(queue, "u16", *inputs, y, low, rows=9, n=n)
        for got, wanted in zip((y, low), lifted(x, w, r[:, None]), strict=True):
            assert_same(got.read(), wanted)


@pytest.mark.parametrize(
    ("shape", "axis"),
    [((200_000, 5), 1), ((3000, 600), 1), ((150, 20_000), 1), ((3, 600_000), 1)]
    + [((900, 3000), 1), ((2, 600_000), 0), ((9000, 200), 0)],
)
def test_sums_of_more_rows_than_run_at_once(queue, shape, axis):
    rng, n, rows = np.random.default_rng(0), shape[axis], shape[1 - axis]
    described = [("u8", shape), ("u32", shape), ("u32", n), ("u32", rows)]
    x, z, w, r = (upload(queue, types.random_values(rng, *own)) for own in described)
    total, sums = poisoned(queue, "u64", rows), poisoned(queue, "u32", n)
    probe["knit"](queue, x, z, w, r, total, sums, given(queue, "u32", [7]), axes=[axis])
    lines = (np.moveaxis(array.mirror, axis, -1) for array in (x, z))
    wanted = knit(*lines, w.mirror, r.mirror[:, None], 7)
    assert_same(np.moveaxis(z.read(), axis, -1), wanted[0].astype(np.uint32))
    assert_same(total.read(), wanted[1])
    assert_same(sums.read(), wanted[2])


@pytest.mark.parametrize("start", [0, 1])
def test_sums_of_rows_that_lie_apart_along_two_axes(queue, start):
    rng, shape, n = np.random.default_rng(start), (30, 21, 1100), 1096
    x, z = (
        upload(queue, types.random_values(rng, t, shape))[:, :20, start : start + n]
        for t in ("u8", "u32")
    )
    w, r = (upload(queue, types.random_values(rng, "u32", own)) for own in (n, (30, 20)))
    total, sums = poisoned(queue, "u64", (30, 20)), poisoned(queue, "u32", n)
    wanted = knit(x.mirror, z.mirror, w.mirror, r.mirror[..., None], 7)
    probe["knit"](queue, x, z, w, r, total, sums, given(queue, "u32", [7]))
    assert_same(z.read(), wanted[0].astype(np.uint32))
    assert_same(total.read(), wanted[1])
    assert_same(sums.read(), wanted[2])
