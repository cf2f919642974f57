"""SCATTER: indices, neighbours, NaN and contention, through each kernel variant."""

import numpy as np
import pytest
from support import types
from support.arrays import evaluate, given
from support.binding import ops, probe
from support.compare import assert_same
from support.layouts import GLOBAL_BINS, SHARED_BINS, forced

NAN, INF = np.nan, np.inf


@pytest.fixture(autouse=True, params=[SHARED_BINS, GLOBAL_BINS], ids=["shared", "global"])
def bins(queue, request):
    with forced(queue, request.param):
        yield


@pytest.mark.parametrize("t", ["f16", "u8"])
@pytest.mark.parametrize("offset", [0, 1])
def test_neighbours_are_unchanged(queue, t, offset):
    least = given(queue, t, [5, 5, 5], offset)
    ops["min_at"](queue, least, given(queue, "i64", [2]), given(queue, t, [1]))
    assert_same(least.read(), [5, 5, 1])


def test_nan_ends_and_zeros_keep_their_sign(queue):
    assert_same(evaluate(queue, probe["mul_at"], "f32", [1, 1], [0, 0], [NAN, 3]), [NAN, 1])
    assert_same(evaluate(queue, ops["max_at"], "f32", [-5], [0], [-0.0]), [-0.0])
    assert_same(evaluate(queue, ops["min_at"], "f64", [NAN, 1], [0, 1], [0, NAN]), [NAN, NAN])


def test_indices_outside_the_target_are_dropped(queue):
    k = [-1, 2, 2**40, 2**32, -(2**63), 1]
    assert_same(evaluate(queue, ops["add_at"], "i32", [0, 0], k, [1] * 6), [0, 1])
    x = [-0.5, -0.0, 0.9, 1, 1.99, 2, NAN, INF, -INF, 1e30]
    assert_same(evaluate(queue, ops["histogram"], "f32", [10, 0], x, 0, 1), [12, 2])


@pytest.mark.parametrize("t", ["u8", "i16", "i32", "i64", "f32", "f64"])
@pytest.mark.parametrize("pattern", ["equal", "mostly equal", "sorted"])
def test_contention(queue, t, pattern):
    rng, n = np.random.default_rng(0), 200_003
    k = rng.integers(0, 50, n)
    k = np.sort(k) if pattern == "sorted" else np.where(rng.random(n) < 0.9, 7, k)
    k[:] = 7 if pattern == "equal" else k
    x = (
        types.array(t, rng.integers(0, 9, n))
        if types.is_float(t)
        else types.random_values(rng, t, n)
    )
    wanted = np.zeros(50, types.DTYPE[t])
    np.add.at(wanted, k, x)
    assert_same(evaluate(queue, ops["add_at"], t, [0] * 50, k, x), wanted)


@pytest.mark.parametrize(("t", "cap"), [("u8", 100), ("i64", 900)])
def test_a_combine_with_no_identity(queue, t, cap):
    k = np.random.default_rng(0).geometric(0.05, 30_000).astype(np.int32)
    wanted = np.minimum(np.bincount(k, minlength=400)[:400] + 1, cap)
    assert_same(evaluate(queue, probe["add_up_to"], t, [1] * 400, k, cap), list(wanted))


@pytest.mark.parametrize("t", ["u16", "u64"])
def test_a_bitwise_combine(queue, t):
    x, wanted = types.random_values(np.random.default_rng(0), t, 9001), np.zeros(7, types.DTYPE[t])
    np.bitwise_xor.at(wanted, x % 7, x)
    assert_same(evaluate(queue, probe["xor_at"], t, [0] * 7, x), wanted)
