"""Arguments such as `in T x[2]`. All values are small integers, so that results are exact."""

import numpy as np
import pytest
from support import types
from support.arrays import given, poisoned, upload
from support.binding import VALUE_ERROR, order
from support.layouts import SMALL, forced
from support.refusal import refused

same = np.testing.assert_array_equal

# Each makes room for an array of that shape, and gives the view of it.
LAYOUTS = {
    "dense": (lambda shape: shape, lambda a: a),
    "planar": (lambda shape: (*shape[:-2], shape[-1], shape[-2]), lambda a: a.swapaxes(-1, -2)),
    "gaps": (lambda shape: (*shape[:-1], shape[-1] + 1), lambda a: a[..., 1:]),
    "reversed": (lambda shape: shape[::-1], lambda a: a.T[..., ::-1]),
}


def laid_out(queue, t, shape, layout, rng=None):
    room, view = LAYOUTS[layout]
    if rng:
        return given(queue, t, rng.integers(-4, 5, room(shape))).view(view)
    return poisoned(queue, t, room(shape)).view(view)


def wide(array):
    return types.widen(array.read())


@pytest.mark.parametrize("t", ["bf16", "f32"])
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("shape", [(1, 1, 2), (70, 3, 64, 2), (9, 37, 2)], ids=str)
def test_a_map_of_pairs_and_its_gradient(queue, t, layout, shape):
    rng = np.random.default_rng(0)
    x, grad_y = (laid_out(queue, t, shape, layout, rng) for _ in range(2))
    y, grad_x = (laid_out(queue, t, shape, layout) for _ in range(2))
    c, s = (given(queue, "f32", rng.integers(-4, 5, shape[-2])) for _ in range(2))
    z, turn, g = wide(x) @ [1, 1j], wide(c) + 1j * wide(s), wide(grad_y) @ [1, 1j]
    order["turn"](queue, x, c, s, y)
    same(wide(y) @ [1, 1j], z * turn)
    grad_c = poisoned(queue, "f32", c.shape)
    order["turn_backward"](queue, x, c, s, grad_y, grad_x, grad_c, None)
    same(wide(grad_x) @ [1, 1j], g * turn.conj())
    same(wide(grad_c), (g * z.conj()).real.reshape(-1, shape[-2]).sum(0))


@pytest.mark.parametrize("variant", [0, SMALL])
@pytest.mark.parametrize("layout", ["dense", "reversed"])
def test_a_broadcast_arrays_gradient_folds(queue, layout, variant):
    rng = np.random.default_rng(1)
    x, grad_x = laid_out(queue, "f32", (5, 2), layout, rng), laid_out(queue, "f32", (5, 2), layout)
    c, s = (given(queue, "f32", rng.integers(-4, 5, (3000, 5))) for _ in range(2))
    grad_y = laid_out(queue, "f32", (3000, 5, 2), layout, rng)
    with forced(queue, variant):
        order["turn_backward"](queue, x, c, s, grad_y, grad_x, None, None)
    same(wide(grad_x) @ [1, 1j], (wide(grad_y) @ [1, 1j] * (wide(c) - 1j * wide(s))).sum(0))


@pytest.mark.parametrize("k", [3, 64])
@pytest.mark.parametrize("layout", ["dense", "reversed"])
def test_extents_from_a_value_axis(queue, k, layout):
    rng = np.random.default_rng(2)
    m, v = (laid_out(queue, "f32", shape, layout, rng) for shape in ((300, 2, k), (1, k)))
    y, calls = (
        laid_out(queue, "f32", (300, 2), layout),
        laid_out(queue, "i32", (300, 3), layout, rng),
    )
    before = calls.read()
    order["apply"](queue, m, v, y, calls, k)
    same(wide(y), wide(m) @ wide(v)[0])
    same(calls.read(), before + np.arange(300)[:, None])


@pytest.mark.parametrize("n", [0, 5, 40_000])
def test_an_array_that_folds(queue, n):
    rng = np.random.default_rng(3)
    v, w = (given(queue, "f16", rng.integers(-4, 5, shape)) for shape in ((n, 2), n))
    s = laid_out(queue, "f32", (2, 2), "gaps")
    order["outer_sum"](queue, v, w, s)
    same(wide(s), wide(v).T * wide(w) @ wide(v))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("rows", "n"), [(1, 1), (300, 8), (3, 2048)])
def test_a_row_with_arrays_of_every_role(queue, layout, rows, n):
    rng = np.random.default_rng(4)
    shapes = [(rows, n, 2), (n, 2), (rows, 2)]
    inputs = [laid_out(queue, "f32", shape, layout, rng) for shape in shapes]
    x, w, scale = map(wide, inputs)
    y, means = (laid_out(queue, "f32", shape, layout) for shape in shapes[::2])
    order["mix"](queue, *inputs, y, means)
    mean = (x * w).mean(1)
    factor = np.stack([np.ones(rows), scale[:, 0]], 1)
    same(wide(y), (x - mean[:, None]) * scale[:, None])
    same(wide(means), mean * factor)

    given_gradients = [laid_out(queue, "f32", shape, layout, rng) for shape in shapes[::2]]
    gradients = [laid_out(queue, "f32", shape, layout) for shape in shapes]
    order["mix_backward"](queue, *inputs, *given_gradients, *gradients)
    grad_y, grad_means = map(wide, given_gradients)
    of_terms = (grad_means * factor - grad_y.sum(1) * scale)[:, None] / n
    of_scale = (grad_y * (x - mean[:, None])).sum(1)
    of_scale[:, 0] += grad_means[:, 1] * mean[:, 1]
    wanted = grad_y * scale[:, None] + of_terms * w, (of_terms * x).sum(0), of_scale
    for got, exact in zip(gradients, wanted, strict=True):
        np.testing.assert_allclose(wide(got), exact, atol=1e-2)


def test_an_array_of_a_row_is_updated(queue):
    x = np.random.default_rng(5).integers(-99, 99, (40, 300)).astype(np.float32)
    ends = given(queue, "f32", np.tile([-98, 98], (40, 1)))
    order["widen_range"](queue, upload(queue, x), ends)
    same(ends.read().T, [np.minimum(x.min(1), -98), np.maximum(x.max(1), 98)])


def test_typed_calls_take_dense_arrays(queue):
    x, y = given(queue, "f32", [[1, 2], [3, 4]]), poisoned(queue, "f32", (2, 2))
    order["turn"].typed(
        queue, "f32", x, given(queue, "f32", [0, 2]), given(queue, "f32", [1, 0]), y, n=2
    )
    same(y.read(), [[-2, 1], [6, 8]])
    order["turn"].typed(
        queue, "f32", x, given(queue, "f32", [0, 2]), given(queue, "f32", [1, 0]), x, n=2
    )
    same(x.read(), y.read())
    with refused(VALUE_ERROR, "overlaps"):
        order["turn"].typed(queue, "f32", x, y, y, x.address + 12, n=2)


def test_other_last_axes_are_refused(queue):
    one, y = given(queue, "f32", [1]), poisoned(queue, "f32", (4, 2))
    with refused(VALUE_ERROR, r"'x' has shape \(4, 3\), which must end in \(2,\)"):
        order["turn"](queue, poisoned(queue, "f32", (4, 3)), one, one, y)
    with refused(VALUE_ERROR, "'y' overlaps itself"):
        order["turn"](
            queue,
            y,
            one,
            one,
            poisoned(queue, "f32", (4, 1)).view(lambda a: np.broadcast_to(a, (4, 2))),
        )
