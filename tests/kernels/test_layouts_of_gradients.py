"""The derived backward of a ROW, called from C, through each kernel variant."""

import numpy as np
import pytest
from support import types
from support.arrays import poisoned, upload
from support.binding import probe
from support.layouts import ACROSS, ALONG, SPLIT, forced

VARIANTS = {
    "planned": 0,
    "staged, split": ALONG | SPLIT,
    "general": ACROSS,
    "general, split": ACROSS | SPLIT,
}
pytestmark = [
    pytest.mark.parametrize("variant", VARIANTS.values(), ids=list(VARIANTS)),
    pytest.mark.parametrize(
        ("rows", "n"), [(1, 1), (70, 3), (300, 16), (37, 197), (9, 1032), (3, 9001)]
    ),
]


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


def test_ties(queue, variant, rows, n):
    x, g = small_integers((rows, n), (rows, n))
    top = x.max(1, keepdims=True)
    wanted = g * top + (x == top) * (g * x).sum(1, keepdims=True) / (x == top).sum(1, keepdims=True)
    call(queue, variant, "scaled_by_top_backward", [("f64", x), ("f64", g)], [("f64", wanted)], 0)


def test_packs_that_meet_zero_times_infinity_count_once(queue, variant, rows, n):
    x, w, g = small_integers((rows, n), n, (rows, n))
    g[:, ::11] = 0
    wanted = [("bf16", g * w + g.sum(1, keepdims=True)), ("f32", (g * x).sum(0))]
    w[::11], x[::2, ::22] = np.inf, -np.inf
    for offset in (0, 3):
        call(
            queue, variant, "gated_backward", [("bf16", x), ("f32", w), ("bf16", g)], wanted, offset
        )
