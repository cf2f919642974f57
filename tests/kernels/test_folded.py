"""Outputs that fold, and gradients that fold or are NULL, over seeded random layouts."""

import numpy as np
import pytest
from support import types
from support.arrays import given, poisoned, upload
from support.binding import OpgenError, probe
from support.layouts import (
    Rows,
    assert_holds,
    positions,
    random_broadcast,
    random_view,
    rounds,
    values,
    variants,
)

planned = variants({"planned": 0})
LARGEST = np.iinfo(np.int64).max


def folded(fold, whole, shape, **initial):
    """To a shape that broadcasts to the whole's."""
    spread = (1,) * (whole.ndim - len(shape)) + tuple(shape)
    axes = tuple(axis for axis, own in enumerate(spread) if own != whole.shape[axis])
    return fold.reduce(whole, axes, whole.dtype, keepdims=True, **initial).reshape(shape)


def map_folds(x, a, b):
    shape = np.broadcast_shapes(x.shape, a.shape, b.shape)
    wide = [np.broadcast_to(own, shape).astype(np.uint32) for own in (x, a, b)]
    i, n = positions(shape, np.uint32), np.uint32(np.prod(shape))
    of_b = np.asarray((wide[0] ^ wide[1]) + n).astype(np.uint16)
    return (
        wide[0] + wide[1] * wide[2] + i,
        folded(np.add, np.asarray(wide[0] * wide[2] + i), a.shape),
        folded(np.maximum, of_b, b.shape, initial=0),
        (wide[0].astype(np.int64) - i).min(initial=LARGEST),
    )


@planned
def test_a_map(queue, variant):
    for rng, shape in rounds(queue, variant, "map"):
        x = random_view(rng, queue, "u8", shape)
        a, b = (random_broadcast(rng, queue, t, shape) for t in ("u32", "u16"))
        described = ("u32", shape), ("u32", a.shape), ("u16", b.shape), ("i64", ())
        outputs = [random_view(rng, queue, *own) for own in described]
        probe["map_folds"](queue, x, a, b, *outputs)
        with np.errstate(over="ignore"):
            for got, wanted in zip(outputs, map_folds(x.mirror, a.mirror, b.mirror), strict=True):
                assert_holds(got, wanted)


def test_the_lists_of_a_batch_share_a_single_value(queue):
    rng, least, lists, wanted = np.random.default_rng(0), poisoned(queue, "i64", ()), [], []
    for shape in [(3, 5), (0, 5), (900, 5), (1, 5)]:
        described = ("u8", shape), ("u32", (5,)), ("u16", shape)
        inputs = [upload(queue, types.random_values(rng, *own)) for own in described]
        described = ("u32", shape), ("u32", (5,)), ("u16", shape)
        lists.append([*inputs, *(poisoned(queue, *own) for own in described), least])
        wanted.append(map_folds(*(own.mirror for own in inputs)))
    probe["map_folds"](queue, *sum(lists, []), batch=len(lists))
    assert least.read() == min(own[3] for own in wanted)
    for own, (_, of_a, _, _) in zip(lists, wanted, strict=True):
        assert_holds(own[4], of_a)
    lists[2][-1] = poisoned(queue, "i64", ())
    with pytest.raises(OpgenError, match="'least' folds the whole batch.*list 2"):
        probe["map_folds"](queue, *sum(lists, []), batch=len(lists))


@pytest.mark.parametrize(
    ("of_a", "least", "cause"),
    [((4, 5), (), r"folds to the \(5,\) of 'a'"), ((5,), (2,), "folds to one value")],
)
def test_another_shape_is_refused(cpu, of_a, least, cause):
    described = [("u8", (4, 5)), ("u32", (5,)), ("u16", (1,)), ("u32", (4, 5)), ("u32", of_a)]
    described += [("u16", (1,)), ("i64", least)]
    with pytest.raises(OpgenError, match=cause):
        probe["map_folds"](cpu, *(poisoned(cpu, *own) for own in described))


@planned
def test_a_row(queue, variant):
    for rng, shape in rounds(queue, variant, "row"):
        rows = Rows(rng, queue, shape)
        if rows.are_empty:
            continue
        x, a = rows.view("u32", shape), random_broadcast(rng, queue, "u32", shape)
        (r, of_rows), seen = rows.row_input("u32"), rows.view("u32", rows.result)
        described = shape, a.shape, r.shape, rows.column
        y, of_a, of_r, sums = (rows.view("u32", own) for own in described)
        every = rows.view("u64", ())
        probe["row_folds"](queue, x, a, r, seen, y, of_a, of_r, every, sums, axes=rows.named)
        lines, old = rows.lines(x), seen.mirror[..., None]
        top = lines.max(-1, keepdims=True, initial=0)
        total = ((lines ^ top) + rows.lines(a)).sum(-1, np.uint32, keepdims=True)
        numbered = lines * of_rows + positions(top.shape, np.uint32)
        assert_holds(y, rows.whole(lines + total + old))
        assert_holds(of_a, folded(np.add, rows.whole(numbered), a.shape))
        assert_holds(of_r, folded(np.maximum, lines ^ total, (*r.shape, 1), initial=0)[..., 0])
        assert_holds(every, (top + positions(rows.n, np.uint64)).sum(dtype=np.uint64))
        assert_holds(sums, folded(np.add, rows.lines(a) + old, (rows.n,)).reshape(rows.column))
        assert_holds(seen, (old + total)[..., 0])


@planned
def test_a_scan(queue, variant):
    for rng, shape in rounds(queue, variant, "scan"):
        if not shape:
            continue
        axis = int(rng.integers(len(shape)))
        x, a = random_view(rng, queue, "u32", shape), random_broadcast(rng, queue, "u32", shape)
        y, of_a, top = (random_view(rng, queue, "u32", own) for own in (shape, a.shape, ()))
        probe["scan_folds"](queue, x, a, y, of_a, top, axes=[axis])
        sums = np.flip(np.flip(x.mirror * a.mirror, axis).cumsum(axis, np.uint32), axis)
        assert_holds(y, sums)
        assert_holds(of_a, folded(np.add, sums ^ x.mirror, a.shape))
        assert_holds(top, sums.max(initial=0))


# ---- Derived backwards. Their sums are exact in f32, and would not be in bf16. -------------------


def small(rng, array):
    """The same view, with integers of up to 3."""
    array.mirror[...] = rng.integers(-3, 4, array.shape)
    array.write()
    return array


def maybe(rng, array):
    return array if rng.random() < 0.7 else None


def number_of(array, shape):
    return np.zeros(shape) if array is None else values(array, shape).astype(float)


def assert_gradient(got, whole, t="bf16"):
    if got is not None:
        wanted = folded(np.add, np.asarray(whole), got.shape)
        np.testing.assert_array_equal(got.read(), wanted.astype(np.float32).astype(types.DTYPE[t]))


@planned
def test_the_gradients_of_a_map(queue, variant):
    for rng, shape in rounds(queue, variant, "blend"):
        x = small(rng, random_view(rng, queue, "bf16", shape))
        a, *of_outputs = (small(rng, random_broadcast(rng, queue, "bf16", shape)) for _ in range(3))
        of_outputs = [maybe(rng, own) for own in of_outputs]
        likes = shape, a.shape if rng.random() < 0.8 else shape
        grad_x, grad_a = (maybe(rng, random_view(rng, queue, "bf16", own)) for own in likes)
        probe["blend_backward"](queue, x, a, *of_outputs, grad_x, grad_a)
        x, a, of_y, of_z = (number_of(own, shape) for own in (x, a, *of_outputs))
        assert_gradient(grad_x, of_y * a + 2 * of_z)
        assert_gradient(grad_a, of_y * x + of_z)


def lit_gradients(x, a, r, w, u, of_y, of_t):
    """Of lines, each with a value for every element or row."""
    of_sum, total = (of_y * w).sum(-1, keepdims=True), (x * r).sum(-1, keepdims=True)
    return (
        of_y * (a + u) + of_sum * r,
        of_y * x + of_t,
        of_sum * x.sum(-1, keepdims=True) + of_t * u,
        of_y * total,
        (of_y * x).sum(-1, keepdims=True) + of_t * r,
    )


@planned
def test_the_gradients_of_a_row(queue, variant):
    for rng, shape in rounds(queue, variant, "lit"):
        rows = Rows(rng, queue, shape)
        if 0 in shape or rows.n > 2000:
            continue
        x, of_y = (small(rng, rows.view("bf16", shape)) for _ in range(2))
        a = small(rng, random_broadcast(rng, queue, "bf16", shape))
        r, w = small(rng, rows.row_input("bf16")[0]), small(rng, rows.view("bf16", rows.column))
        of_y, of_t = maybe(rng, of_y), maybe(rng, small(rng, rows.view("bf16", rows.result)))
        made = [maybe(rng, rows.view("bf16", own.shape)) for own in (x, a, r, w)]
        made.append(maybe(rng, rows.view("f32", (1,))))
        u = given(queue, "f32", [2])
        probe["lit_backward"](queue, x, a, r, w, u, of_y, of_t, *made, axes=rows.named)
        x, a = (rows.lines(own).astype(float) for own in (x, a))
        of_y = np.zeros(x.shape) if of_y is None else rows.lines(of_y).astype(float)
        r, of_t = (number_of(own, rows.result)[..., None] for own in (r, of_t))
        wanted = lit_gradients(x, a, r, w.mirror.reshape(-1).astype(float), 2, of_y, of_t)
        assert_gradient(made[0], rows.whole(wanted[0]))
        assert_gradient(made[1], rows.whole(wanted[1]))
        assert_gradient(made[2], wanted[2][..., 0])
        assert_gradient(made[3], wanted[3].reshape(-1, *rows.column))
        assert_gradient(made[4], wanted[4], "f32")


def test_a_typed_call_takes_null_and_a_uniform_has_one_gradient(queue):
    rng, shape = np.random.default_rng(0), (7, 40)
    sizes = shape, shape, 7, 40, shape
    x, a, r, w, of_y = (small(rng, poisoned(queue, "bf16", own)) for own in sizes)
    grad_w, grad_u = poisoned(queue, "bf16", 40), poisoned(queue, "f32", 1)
    inputs = x, a, r, w, given(queue, "f32", [2]), of_y, None
    probe["lit_backward"].typed(
        queue, "bf16", *inputs, None, None, None, grad_w, grad_u, rows=7, n=40
    )
    x, a, r, w, of_y = (own.mirror.astype(float) for own in (x, a, r, w, of_y))
    wanted = lit_gradients(x, a, r[:, None], w, 2, of_y, 0)
    assert_gradient(grad_w, wanted[3])
    assert_gradient(grad_u, wanted[4], "f32")
