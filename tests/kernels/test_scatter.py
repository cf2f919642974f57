"""SCATTER: indices, neighbours, NaN and contention, through each kernel variant."""

import numpy as np
import pytest
from support import types
from support.arrays import evaluate, given
from support.binding import ops, probe
from support.compare import assert_same
from support.layouts import GLOBAL_BINS, SHARED_BINS, forced, rounds, values

NAN, INF = np.nan, np.inf


@pytest.fixture(autouse=True, params=[SHARED_BINS, GLOBAL_BINS], ids=["shared", "global"])
def bins(queue, request):
    with forced(queue, request.param):
        yield request.param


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
    assert_same(evaluate(queue, probe["mul_at"], "f32", [1, 1], k, [3] * 6), [1, 3])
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


# ---- update -------------------------------------------------------------------------------------


@pytest.mark.parametrize("t", ["f32", "f64"])
@pytest.mark.parametrize("size", [0, 1, 50, 5000, 300_000])
@pytest.mark.parametrize("pattern", ["random", "sorted", "mostly equal"])
def test_a_deposit(queue, t, size, pattern):
    """At whole quarters, so that sums are exact. Some particles lie beyond each end."""
    rng, n = np.random.default_rng(0), 200_003
    x, charge = rng.integers(-8, 4 * size + 8, n) / 4, rng.integers(-3, 4, n)
    x = np.sort(x) if pattern == "sorted" else x
    x[(rng.random(n) < 0.9) & (pattern == "mostly equal")] = 0.25
    wanted, cell = np.ones(size + 6), np.floor(x).astype(int)
    np.add.at(wanted, cell + 2, charge * (cell + 1 - x))
    np.add.at(wanted, cell + 3, charge * (x - cell))
    for offset in (0, 1):
        rho = given(queue, t, np.ones(size), offset)
        probe["deposit"](queue, rho, given(queue, t, x, offset), given(queue, t, charge))
        assert_same(rho.read(), wanted[2:-4].astype(types.DTYPE[t]))


def test_an_update_outside_its_target_is_dropped(queue):
    x = [-0.5, 1.25, NAN, INF, -INF, 1e30, -2]
    assert_same(evaluate(queue, probe["deposit"], "f32", [0, 0], x, [4] * 7), [2, 3])


@pytest.mark.parametrize("t", ["u8", "f16"])
def test_several_targets_in_any_layout(queue, bins, t):
    for rng, shape in rounds(queue, bins, t):
        k = given(queue, "i32", rng.integers(0, 70, shape)).view(np.transpose)
        x = given(queue, t, rng.integers(0, 2, k.shape[-1:]) * (k.size < 2000 or t == "u8"))
        size, step = rng.choice([1, 9, 20_000]), rng.choice([1, -1, 2])
        sums, counts, every = (
            given(queue, name, np.zeros(length))
            for name, length in [(t, 64), ("i64", 2 * size), ("i32", 1)]
        )
        counts = counts[::step][:size]
        probe["tally"](queue, sums, k, counts, x, every)
        k, x = (values(own, k.shape).ravel() for own in (k, x))
        turns = np.arange(k.size) % 3
        hit = np.append(k[turns > 0], k[turns > 1] + 1) % size
        assert_same(sums.read(), np.bincount(k, x, 70)[:64].astype(int).astype(types.DTYPE[t]))
        assert_same(counts.read(), np.bincount(hit, minlength=size))
        assert_same(every.read(), [k.size])


def changing_indices(size):
    """Stretches that a GPU takes in different ways, and more of them than it starts on at once."""
    rng, n = np.random.default_rng(0), 300_001
    stretches = [np.sort(rng.integers(-9, n // each, n)) for each in (1, 3, 12, 100, 5000)]
    mostly_equal = np.where(rng.random(n) < 0.9, 7, rng.integers(0, size, n))
    return np.concatenate([*stretches, mostly_equal, rng.integers(0, size, n), stretches[1][::-1]])


@pytest.mark.parametrize("size", [500, 290_000])
def test_a_deposit_whose_pattern_changes(queue, size):
    cell = changing_indices(size)
    charge = np.random.default_rng(0).integers(-3, 4, cell.size)
    rho = given(queue, "f32", np.zeros(size))
    particles = given(queue, "f32", cell + 0.25), given(queue, "f32", charge)
    totals = np.bincount(cell + 9, charge, size + 9)
    for calls in (1, 2):
        probe["deposit"](queue, rho, *particles)
        wanted = calls * (0.75 * totals[9:] + 0.25 * totals[8:-1])[:size]
        assert_same(rho.read(), wanted.astype(np.float32))


@pytest.mark.parametrize("step", [1, 2])
def test_conditional_updates_as_the_pattern_changes(queue, step):
    size = 290_000
    k = np.abs(changing_indices(size))
    x, turns = k % 5, np.arange(k.size) % 3
    sums, every = given(queue, "u8", np.zeros(size)), given(queue, "i32", [0])
    counts = given(queue, "i64", np.zeros(step * size))[::step]
    probe["tally"](queue, sums, given(queue, "i32", k), counts, given(queue, "u8", x), every)
    hit = np.append(k[turns > 0], k[turns > 1] + 1) % size
    assert_same(sums.read(), np.bincount(k, x, size)[:size].astype(int).astype(np.uint8))
    assert_same(counts.read(), np.bincount(hit, minlength=size))
    assert_same(every.read(), [k.size])


def test_neighbours_with_one_index_keep_to_their_own_targets(queue):
    size = 300_001
    k = np.abs(changing_indices(size))
    side = np.random.default_rng(0).integers(0, 2, k.size)
    targets = [given(queue, "i32", np.zeros(size)) for _ in range(2)]
    probe["either"](queue, *targets, given(queue, "i32", k), given(queue, "u8", side))
    for which, target in enumerate(targets):
        assert_same(target.read(), np.bincount(k[side == which], minlength=size).astype(np.int32))


def test_a_combine_with_no_identity_as_the_pattern_changes(queue):
    k, ones = np.abs(changing_indices(290_000)).astype(np.int32), [1] * 300_000
    wide, narrow = evaluate(queue, probe["both_up_to"], "i64", ones, ones, k, 250)
    assert_same(wide, np.minimum(2 * np.bincount(k, minlength=len(ones))[: len(ones)] + 1, 250))
    assert_same(narrow, list(np.minimum(np.bincount(k // 2, minlength=len(ones)) + 1, 250)))


def test_a_combine_serves_each_target_in_its_own_type(queue):
    k = np.random.default_rng(0).geometric(0.02, 30_000).astype(np.int32)
    wide, narrow = evaluate(queue, probe["both_up_to"], "i64", [1] * 500, [1] * 300, k, 100)
    assert_same(wide, np.minimum(2 * np.bincount(k, minlength=500)[:500] + 1, 100))
    assert_same(narrow, list(np.minimum(np.bincount(k // 2, minlength=300)[:300] + 1, 100)))
