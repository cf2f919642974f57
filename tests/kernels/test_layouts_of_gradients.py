"""The derived backward of a ROW, called from C, through each kernel variant."""

import numpy as np
import pytest
from support import types
from support.arrays import poisoned, upload
from support.binding import probe
from support.layouts import ACROSS, ALONG, SMALL, SPLIT, forced

VARIANTS = {
    "planned": 0,
    "small thresholds": SMALL,
    "staged, split": ALONG | SPLIT,
    "general": ACROSS,
    "general, split": ACROSS | SPLIT,
}
SHAPES = [(1, 1), (70, 3), (300, 16), (37, 197), (9, 1032), (3, 9001)]
LAYOUTS = [
    pytest.param(variant, *shape, id=f"{name}-{shape[0]}-{shape[1]}")
    for name, variant in VARIANTS.items()
    for shape in SHAPES
]
# A resident block stays for more rows than it has at once. They take lanes, warps or two blocks.
MANY_ROWS = [
    (0, *shape) for shape in [(40_000, 16), (700, 1032), (420, 4104), (70, 8200), (70, 24_584)]
]
in_every_layout = pytest.mark.parametrize(("variant", "rows", "n"), LAYOUTS)
with_sums_in_every_layout = pytest.mark.parametrize(("variant", "rows", "n"), LAYOUTS + MANY_ROWS)


def small_integers(*shapes):
    rng = np.random.default_rng(0)
    return [rng.integers(-3, 4, shape).astype(float) for shape in shapes]


def call(queue, variant, name, inputs, outputs, offset):
    """Each array comes with its type."""
    given = [upload(queue, values.astype(types.DTYPE[t]), offset) for t, values in inputs]
    made = [poisoned(queue, t, values.shape, offset) for t, values in outputs]
    with forced(queue, variant):
        probe[name](queue, *given, *made)
    for got, (t, wanted) in zip(made, outputs, strict=True):
        np.testing.assert_allclose(
            got.read().astype(float),
            wanted.astype(types.DTYPE[t]).astype(float),
            1e-13,
            1e-9,
            equal_nan=False,
        )


@with_sums_in_every_layout
def test_every_extent_of_input(queue, variant, rows, n):
    x, w, r, g = small_integers((rows, n), n, (rows, 1), (rows, n))
    total, of_total = (x * w).sum(1, keepdims=True), (g * x).sum(1, keepdims=True)
    wanted = (
        g * (total + r * w) + of_total * w,
        (of_total * x + g * r * x).sum(0),
        (g * w * x).sum(1),
    )
    for offset in (0, 1):
        call(
            queue,
            variant,
            "woven_backward",
            [("f64", own) for own in (x, w, r, g)],
            [("f64", own) for own in wanted],
            offset,
        )


@in_every_layout
def test_ties(queue, variant, rows, n):
    x, g = small_integers((rows, n), (rows, n))
    top = x.max(1, keepdims=True)
    wanted = g * top + (x == top) * (g * x).sum(1, keepdims=True) / (x == top).sum(1, keepdims=True)
    call(queue, variant, "scaled_by_top_backward", [("f64", x), ("f64", g)], [("f64", wanted)], 0)


@with_sums_in_every_layout
def test_packs_that_meet_zero_times_infinity_count_once(queue, variant, rows, n):
    x, w, g = small_integers((rows, n), n, (rows, n))
    g[:, ::11] = 0
    wanted = [("bf16", g * w + g.sum(1, keepdims=True)), ("f32", (g * x).sum(0))]
    w[::11], x[::2, ::22] = np.inf, -np.inf
    for offset in (0, 3):
        call(
            queue, variant, "gated_backward", [("bf16", x), ("f32", w), ("bf16", g)], wanted, offset
        )


@pytest.mark.parametrize("n", [1032, 1033])
def test_such_packs_may_overwrite_the_gradient_that_they_read(queue, n):
    x, w, g = small_integers((5, n), n, (5, n))
    g[:, ::11] = 0
    wanted = g * w + g.sum(1, keepdims=True), (g * x).sum(0)
    w[::11] = np.inf
    x, g, w = (
        upload(queue, types.array(t, own)) for t, own in [("bf16", x), ("bf16", g), ("f32", w)]
    )
    sums = poisoned(queue, "f32", n)
    probe["gated_backward"](queue, x, w, g, g, sums)
    assert (g.read() == types.array("bf16", wanted[0])).all()
    assert (sums.read() == wanted[1]).all()
