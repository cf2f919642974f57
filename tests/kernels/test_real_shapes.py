"""Shapes long enough that threads and blocks take several turns, as the planner deals them out."""

import numpy as np
import pytest
from support import types
from support.arrays import poisoned, upload
from support.binding import ops, probe
from support.layouts import compose

pytestmark = [pytest.mark.gpu, pytest.mark.large]


def permuted(queue, t, shape, order=None, seed=0):
    """With its axes in that order in memory."""
    order = order or range(len(shape))
    values = types.random_values(np.random.default_rng(seed), t, [shape[axis] for axis in order])
    return upload(queue, values).view(lambda mirror: mirror.transpose(np.argsort(order)))


@pytest.mark.parametrize(
    ("t", "shape", "order", "other"),
    [
        ("u8", (16, 1080, 961, 3), None, (3,)),
        ("u16", (200, 2048, 7, 7), None, (2048, 1, 1)),
        ("u16", (401, 50257), None, (50257,)),
        ("u32", (9, 3, 577, 641), (0, 2, 3, 1), (9, 3, 577, 641)),
        ("u16", (383, 50257), (1, 0), (383, 1)),
        ("u64", (33, 12, 197, 65), (0, 2, 1, 3), (12, 1, 65)),
    ],
)
def test_map(gpu, t, shape, order, other):
    x, y, z = (
        permuted(gpu, t, shape, order),
        permuted(gpu, t, other, seed=1),
        poisoned(gpu, t, shape),
    )
    ops["sub"](gpu, x, y, z)
    assert np.array_equal(z.read(), x.mirror - y.mirror)


@pytest.mark.parametrize(
    ("t", "shape", "order", "axes"),
    [
        ("u32", (2**24 + 5, 3), None, (1,)),
        ("u32", (2**24 + 5, 3), None, (0,)),
        ("u16", (2**17, 197), None, (1,)),
        ("u32", (128, 2048, 7, 7), None, (0, 2, 3)),
        ("u16", (401, 50257), None, (1,)),
        ("u8", (4099, 11008), None, (0,)),
        ("u32", (4099, 4096), None, (0,)),
        ("u16", (24, 21, 130, 257), (3, 0, 2, 1), (1, 3)),
    ],
)
def test_reduce(gpu, t, shape, order, axes):
    x = permuted(gpu, t, shape, order)
    wanted = x.mirror.sum(axes, dtype=np.uint64)
    r = poisoned(gpu, "u64", wanted.shape)
    ops["sum"](gpu, x, r, axes=axes)
    assert np.array_equal(r.read(), wanted)


@pytest.mark.parametrize(
    ("t", "shape", "order", "axis"),
    [
        ("u32", (2**22 + 5, 10), None, 1),
        ("u16", (401, 50257), None, 1),
        ("u32", (9, 1080, 1921), None, 1),
        ("u64", (7, 1_000_003), None, 1),
        ("u8", (1722, 17, 3, 177), (0, 2, 1, 3), 3),
        ("u16", (588, 1920, 5, 3), None, 2),
    ],
)
def test_scan(gpu, t, shape, order, axis):
    x, y = permuted(gpu, t, shape, order), poisoned(gpu, t, shape)
    ops["cumsum"](gpu, x, y, axes=[axis])
    assert np.array_equal(y.read(), np.cumsum(x.mirror, axis, dtype=x.mirror.dtype))


@pytest.mark.parametrize("start", [0, 1])
def test_a_long_scan_keeps_order(gpu, start):
    """Aligned, each block reuses its stages several times. Unaligned, it goes through tiles."""
    k, x = (permuted(gpu, "u32", (12_345_678,), seed=seed)[start:] for seed in (1, 2))
    h = poisoned(gpu, "u32", x.shape)
    probe["composed"](gpu, k, x, h)
    assert np.array_equal(h.read(), compose(k.mirror, x.mirror)[1])
