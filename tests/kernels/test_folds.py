"""REDUCE and SCAN: awkward values, every clause, boundaries, rounding and repeatability."""

import numpy as np
import pytest
from support import types
from support.arrays import evaluate, poisoned, upload
from support.binding import ops, probe
from support.compare import assert_close, assert_same
from support.layouts import compose

NAN, INF = np.nan, np.inf


@pytest.mark.parametrize(
    ("name", "t", "x", "wanted"),
    [
        ("amax", "f32", [2, NAN, 7, NAN], NAN),
        ("amin", "f64", [2, NAN, 7, NAN], NAN),
        ("argmax", "f32", [2, NAN, 7, NAN], 1),
        ("argmin", "f16", [2, NAN, 7, NAN], 1),
        ("argmax", "i32", [0, 5, 5, 5], 1),
        ("argmax", "f32", [-0.0, 0.0], 0),
        ("argmax", "f32", [-INF, -INF], 0),
        ("argmin", "u8", [255, 255], 0),
        ("sum", "f16", [1] * 5000, 5000),
        ("sum", "f32", [INF, -INF], NAN),
        ("sum", "f32", [], 0),
        ("prod", "f32", [], 1),
        ("amin", "i8", [], 127),
        ("mean", "f16", [30000] * 4, 30000),
        ("mean", "f32", [], NAN),
        ("var", "f32", [1e6, 1e6 + 1, 1e6 + 2], 2 / 3),
        ("var", "f32", [1e30] * 99, 0),
        ("var", "f32", [INF], NAN),
        ("var", "f64", [], NAN),
        ("norm2", "f32", [3, -INF], INF),
        ("logsumexp", "f32", [1000, -1000], 1000),
        ("logsumexp", "f32", [-INF, -INF], -INF),
        ("logsumexp", "f32", [INF, 1, INF], INF),
        ("logsumexp", "f32", [1, NAN, INF], NAN),
        ("logsumexp", "f32", [], -INF),
        ("count_nonzero", "f32", [0, -0.0, NAN, 2], 2),
        ("any", "bool", [], False),
        ("any", "bool", [False] * 70 + [True], True),
        ("all", "bool", [], True),
        ("all", "bool", [True] * 71, True),
    ],
)
def test_known_reductions(queue, name, t, x, wanted):
    assert_same(evaluate(queue, ops[name], t, x, shape=()), wanted)


def test_known_scans(queue):
    assert evaluate(queue, ops["cumsum"], "f16", [1] * 5000)[-1] == 5000
    assert_same(evaluate(queue, ops["cummax"], "f32", [1, 3, NAN, 5]), [1, 3, NAN, NAN])
    assert_same(evaluate(queue, probe["before"], "i8", [120, 10, 1])[0], [0, 120, 130])
    assert_same(evaluate(queue, probe["triangle"], "i64", shape=9999), np.cumsum(np.arange(9999)))


def test_a_reduction_with_two_outputs(queue):
    low, high = evaluate(queue, probe["span"], "f16", [[3, -1], [2, 8]], shape=2, axes=[0])
    assert (low.tolist(), high.tolist()) == ([2, -1], [3, 8])


@pytest.mark.parametrize(("cap", "wanted"), [(10**6, 7 + 3000 * (2 + 7 + 5)), (50, 7 + 50)])
def test_constants_reach_every_clause(queue, cap, wanted):
    k = [0, 1, 2, 9] * 3000
    assert evaluate(queue, probe["capped"], "i32", k, [2, -1, 5], [cap], 7, shape=()) == wanted


def check_boundaries(queue, powers):
    # A tile holds a power of two, or five or nine times one.
    sizes = [size for power in powers for size in (2**power, 5 * 2**power // 4, 9 * 2**power // 8)]
    lengths = sorted({size + step for size in sizes for step in (-1, 0, 1)})
    rng = np.random.default_rng(0)
    host = [rng.integers(0, 2**32, lengths[-1], dtype=np.uint32) for _ in "kx"]
    gains, running = compose(*host)
    k, x = (upload(queue, array) for array in host)
    for n in lengths:
        h, gain, value = poisoned(queue, "u32", n), *(poisoned(queue, "u32", ()) for _ in "gv")
        total = poisoned(queue, "u64", ())
        probe["composed"].typed(queue, "u32", k, x, h, n=n)
        probe["compose"].typed(queue, "u32", k, x, gain, value, n=n)
        ops["sum"].typed(queue, "u32", x, total, n=n)
        assert np.array_equal(h.read(), running[:n]), n
        assert (gain.read(), value.read()) == (gains[n - 1], running[n - 1]), n
        ops["cumsum"].typed(queue, "u32", x, h, n=n)
        assert np.array_equal(h.read(), np.cumsum(host[1][:n], dtype=np.uint32)), n
        assert total.read() == host[1][:n].sum(dtype=np.uint64), n


def test_order_is_kept_around_every_pack_warp_and_tile(queue):
    check_boundaries(queue, range(1, 19))


@pytest.mark.large
def test_order_is_kept_around_every_level_of_the_tree(queue):
    check_boundaries(queue, range(19, 24))


@pytest.mark.large
@pytest.mark.parametrize("shape", [(2**20, 3), (3, 2**20), (40_000, 70), (5000, 1100)])
@pytest.mark.parametrize("axis", [0, 1])
def test_long_axes_keep_order(queue, shape, axis):
    rng = np.random.default_rng(0)
    k, x = (rng.integers(0, 256, shape, dtype=np.uint8) for _ in "kx")
    wanted = np.moveaxis(compose(*(np.moveaxis(a, axis, -1).copy() for a in (k, x)))[1], -1, axis)
    assert np.array_equal(evaluate(queue, probe["composed"], "u8", k, x, axes=[axis]), wanted)
    _, value = evaluate(queue, probe["compose"], "u8", k, x, shape=shape[1 - axis], axes=[axis])
    assert np.array_equal(value, wanted.take(-1, axis))


@pytest.mark.large
@pytest.mark.parametrize(("shape", "axis"), [((2**23,), 0), ((2**22, 2), 0), ((2, 2**22), 1)])
def test_long_sums_round_as_blocked_ones_do(queue, shape, axis):
    """One after another, these would be off by thousands of ulps."""
    x = np.full(shape, 0.1, np.float32)
    exact = np.cumsum(types.widen(x), axis)
    last = exact.take(-1, axis)
    assert_close(evaluate(queue, ops["sum"], "f32", x, shape=last.shape, axes=[axis]), last, 32)
    assert_close(evaluate(queue, ops["cumsum"], "f32", x, axes=[axis]), exact, 32)


@pytest.mark.large
def test_results_repeat_bit_for_bit(queue):
    n = 2**24
    x = upload(queue, np.random.default_rng(0).standard_normal(n, np.float32))
    first, again, same = (
        poisoned(queue, "f32", n),
        poisoned(queue, "f32", n),
        poisoned(queue, "bool", n),
    )
    sums, verdicts = poisoned(queue, "f32", 100), poisoned(queue, "bool", 100)
    ops["cumsum"](queue, x, first)
    for run in range(100):
        ops["sum"](queue, x, sums[run : run + 1])
        ops["cumsum"](queue, x, again)
        ops["equal"].typed(queue, "u32", first, again, same, n=n)
        ops["all"](queue, same, verdicts[run : run + 1])
    assert verdicts.read().all()
    assert len(set(sums.read().tolist())) == 1


@pytest.mark.gpu
@pytest.mark.large
def test_more_than_2_to_the_32_elements(gpu):
    n = 2**32 + 5
    address, result = gpu.alloc(n), poisoned(gpu, "u64", ())
    ops["fill"].typed(gpu, "u8", address, 1, n=n)
    ops["sum"].typed(gpu, "u8", address, result, n=n)
    assert result.read() == n

    ops["fill"].typed(gpu, "u8", address + n - 2, 3, n=1)
    ops["argmax"].typed(gpu, "u8", address, result, n=n)
    assert result.read() == n - 2

    ops["cumsum"].typed(gpu, "u8", address, address, n=n)
    tail = np.empty(4, np.uint8)
    gpu.copy(tail.ctypes.data, address + n - 4, 4)
    ops["sum"].typed(gpu, "u8", address, result, n=2**32)
    gpu.free(address)
    assert tail.tolist() == [2, 3, 6, 7]
    assert result.read() == 2**24 * sum(range(256))

    bins, x = upload(gpu, np.zeros(2, np.int64)), upload(gpu, np.ones(1, np.float32))
    ops["histogram"](gpu, bins, gpu.tensor(x.address, "f32", (n,), (0,)), 0, 1)
    assert bins.read().tolist() == [0, n]
