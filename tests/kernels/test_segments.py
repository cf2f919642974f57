"""A REDUCE or a SCAN with `segments`."""

import itertools
import re

import numpy as np
import pytest
from support.arrays import given, poisoned, upload
from support.binding import VALUE_ERROR, Library, ops, probe, runtime
from support.compare import assert_same
from support.refusal import refused

sparse = Library("sparse")  # examples/sparse.def

LENGTHS = {
    "none": lambda rng: [],
    "all empty": lambda rng: [0] * 700,
    "one": lambda rng: [int(rng.integers(1, 60_000))],
    "ones": lambda rng: [1] * 5000,
    "fours": lambda rng: [4] * 9000,
    "whole windows": lambda rng: 256 * rng.integers(0, 5, 60),
    "short": lambda rng: rng.integers(0, 20, 5000),
    "long": lambda rng: rng.integers(200, 3000, 20),
    "power law": lambda rng: np.minimum(rng.zipf(1.6, 1000) - 1, 5000)[:300],
    "empties between long ones": lambda rng: [0] * 9000 + [20_000] + [0] * 9000 + [9] + [0] * 50,
}
EACH_LENGTHS = pytest.mark.parametrize("lengths", LENGTHS)


def cases(lengths):
    """Offsets and a size. Some leave elements outside, and some have no aligned packs."""
    rng = np.random.default_rng(0)
    for before, after, shift in [(0, 0, 0), (0, 0, 1), (700, 3, 0)]:
        starts = before + np.cumsum([0, *LENGTHS[lengths](rng)])
        yield rng, starts, starts[-1] + after, shift


def sums_between(x, starts):
    return np.diff(np.cumsum([0, *x.astype(np.int64)])[starts]) if len(x) else 0 * starts[1:]


def stretches(starts, n):
    return itertools.pairwise([0, *starts, n])


@EACH_LENGTHS
@pytest.mark.parametrize("t", ["u8", "f16", "i64"])
def test_sums(queue, t, lengths):
    for rng, starts, n, shift in cases(lengths):
        x, y = rng.integers(0, 256, n), poisoned(queue, "i64", len(starts) - 1)
        probe["ragged_sum"](queue, given(queue, t, x, shift), given(queue, "i64", starts), y)
        assert_same(y.read(), sums_between(x, starts))


def hash_of(values):
    terms = (values + 3 * np.arange(len(values)) + 5 * len(values)).astype(np.uint32)
    powers = np.cumprod([1] + [31] * (len(values) - 1), dtype=np.uint32)
    return np.sum(terms[::-1] * powers, dtype=np.uint32)


@EACH_LENGTHS
def test_order_positions_and_lengths_with_any_strides(queue, lengths):
    for rng, starts, n, shift in cases(lengths):
        x, count = rng.integers(0, 1000, n), len(starts) - 1
        arrays = [given(queue, "u32", x), given(queue, "u8", [7] * n), given(queue, "u16", starts)]
        results = [poisoned(queue, t, count) for t in ("u32", "i64")]
        if shift:
            arrays[:2] = given(queue, "u32", x[::-1])[::-1], given(queue, "u8", [7])
            arrays[2] = given(queue, "u16", np.repeat(starts, 2))[::2]
            results = [poisoned(queue, "u32", count)[::-1], poisoned(queue, "i64", 3 * count)[::3]]
        probe["ragged_hash"](queue, *arrays, *results)
        wanted = [hash_of(x[a:b] + 7) for a, b in itertools.pairwise(starts)]
        assert_same(results[0].read(), np.array(wanted, np.uint32))
        assert_same(results[1].read(), np.diff(starts))


@EACH_LENGTHS
@pytest.mark.parametrize("t", ["u8", "i32"])
def test_scans_in_place_and_not(queue, t, lengths):
    """What lies before the first offset is scanned by itself, as is what follows the last."""
    for rng, starts, n, shift in cases(lengths):
        x, y = given(queue, t, rng.integers(0, 100, n), shift), poisoned(queue, t, n)
        wanted = np.concatenate([np.cumsum(x.mirror[a:b]) for a, b in stretches(starts, n)])
        for out in (y, x):
            probe["ragged_cumsum"](queue, x, given(queue, "i32", starts), out)
            assert_same(out.read(), wanted.astype(x.mirror.dtype))


@EACH_LENGTHS
def test_a_reverse_exclusive_scan(queue, lengths):
    for rng, starts, n, shift in cases(lengths):
        x, y, left = rng.integers(0, 100, n), poisoned(queue, "i64", n), poisoned(queue, "i32", n)
        arrays = given(queue, "i64", x, shift), given(queue, "i64", starts)
        probe["ragged_after"](queue, *arrays, y, left)
        terms = [x[a:b] + np.arange(b - a) for a, b in stretches(starts, n)]
        assert_same(y.read(), np.concatenate([own.sum() - own.cumsum() for own in terms]))
        assert_same(
            left.read(), np.concatenate([np.arange(len(own), 0, -1, np.int32) for own in terms])
        )


def test_huge_segments_among_millions_of_short_and_empty_ones(queue):
    rng = np.random.default_rng(0)
    lengths = [[0] * 10**6, [9_000_001], rng.integers(0, 9, 10**6), [70_000] * 30, [0] * 10**6]
    starts = np.cumsum(np.concatenate([[0], *lengths]))
    x = rng.integers(0, 100, starts[-1], np.int32)
    running = np.concatenate([[0], np.cumsum(x)])
    y = poisoned(queue, "i64", len(starts) - 1)
    probe["ragged_sum"](queue, given(queue, "u8", x), given(queue, "i64", starts), y)
    assert_same(y.read(), np.diff(running[starts]))
    y = poisoned(queue, "i32", len(x))
    probe["ragged_cumsum"](queue, upload(queue, x), given(queue, "i32", starts), y)
    wanted = running[1:] - np.repeat(running[starts[:-1]], np.diff(starts))
    assert_same(y.read(), wanted.astype(np.int32))


def test_positions_lengths_and_lookups_far_from_any_offset(queue):
    """Each warp of a GPU gets thousands of elements, and all are more than its cache holds."""
    rng = np.random.default_rng(0)
    lengths = [7_000_001, 0, *rng.integers(1000, 9000, 600), 2**22, 3, 5_000_000]
    starts = 5 + np.cumsum([0, *lengths])
    x, table = (rng.integers(0, 99, n, np.uint32) for n in (starts[-1] + 4000, 99))
    y = poisoned(queue, "u32", len(lengths))
    arrays = upload(queue, x), upload(queue, table), given(queue, "i32", starts)
    probe["ragged_weigh"](queue, *arrays, y)
    parts = [table[x[a:b]] for a, b in itertools.pairwise(starts)]
    wanted = [own @ np.arange(len(own)) + len(own) ** 2 for own in parts]
    assert_same(y.read(), np.array(wanted).astype(np.uint32))


def test_each_instruction_set(each_cpu):
    for rng, starts, n, _ in cases("power law"):
        x, y = rng.integers(0, 256, n), poisoned(each_cpu, "i64", len(starts) - 1)
        probe["ragged_sum"](each_cpu, given(each_cpu, "f16", x), given(each_cpu, "i64", starts), y)
        assert_same(y.read(), sums_between(x, starts))


def test_spmv_is_accurate_and_repeats(queue):
    rng = np.random.default_rng(0)
    starts = np.cumsum([0, *np.minimum(rng.zipf(1.7, 30_000), 200_000)])
    n, rows = starts[-1], len(starts) - 1
    value, x, col = rng.random(n, np.float32), rng.random(999, np.float32), rng.integers(0, 999, n)
    arrays = [upload(queue, value), given(queue, "i32", col), upload(queue, x)]
    results = [poisoned(queue, "f32", rows) for _ in range(3)]
    for y in results:
        sparse["spmv"].typed(queue, "f32", *arrays, given(queue, "i32", starts), y, n=n)
        assert_same(y.read(), results[0].read())
    wanted = np.add.reduceat(value.astype(np.float64) * x[col], starts[:-1])
    assert np.all(np.abs(results[0].read() / wanted - 1) < 2e-6)


def test_returns_of_episodes(queue):
    y = poisoned(queue, "f32", 5)
    arrays = given(queue, "f32", [1, 2, 4, 8, 16]), given(queue, "i32", [0, 3, 3, 5])
    sparse["returns"](queue, *arrays, y, 0.5)
    assert_same(y.read(), np.array([3, 4, 4, 16, 16], np.float32))


def test_offsets_out_of_range_count_as_the_nearer_end(queue):
    x, y = given(queue, "i64", [1, 2, 4, 8]), poisoned(queue, "i64", 5)
    probe["ragged_sum"](queue, x, given(queue, "i64", [-(2**63), -1, 1, 3, 5, 2**63 - 1]), y)
    assert_same(y.read(), np.array([0, 1, 6, 8, 0]))


@pytest.mark.parametrize(("n", "count"), [(5, 3000), (3000, 5), (70_001, 700)])
def test_offsets_out_of_order_are_an_error_and_stay_within_the_arrays(queue, n, count):
    """Reading an array checks the bytes around it, and a sum would show any of those."""
    rng = np.random.default_rng(0)
    shuffled = rng.integers(-n - 9, 2 * n + 9, count + 1)
    for starts in (
        shuffled,
        np.sort(shuffled)[::-1],
        shuffled * 2**45,
        np.arange(count + 1) % 2 * n,
    ):
        x, y = given(queue, "i64", np.ones(n)), poisoned(queue, "i64", count)
        with refused(VALUE_ERROR, "offsets of its segments are out of order"):
            probe["ragged_sum"](queue, x, given(queue, "i64", starts), y)
            y.read()
        assert np.all((y.read() >= 0) & (y.read() <= n * (count + 1)))
        y, left = poisoned(queue, "i64", n), poisoned(queue, "i32", n)
        with refused(VALUE_ERROR, "offsets of its segments are out of order"):
            probe["ragged_after"](queue, x, given(queue, "i64", starts), y, left)
            y.read()
        assert np.all(np.abs(left.read()) <= n) and y.read().shape == (n,)


def test_with_no_offsets_there_is_no_segment(queue):
    x, starts = given(queue, "i32", [1, 2, 3]), given(queue, "i32", [])
    probe["ragged_cumsum"](queue, x, starts, x)
    assert_same(x.read(), np.array([1, 3, 6], np.int32))
    x, starts = given(queue, "i64", [1]), given(queue, "i64", [])
    probe["ragged_sum"].typed(queue, "i64", x, starts, None, n=1)


def test_a_batch(queue):
    results = [poisoned(queue, "i64", 2), poisoned(queue, "i64", 1)]
    x, starts = given(queue, "i64", [1, 2, 4]), given(queue, "i64", [0, 1, 3])
    probe["ragged_sum"](queue, x, starts, results[0], x, starts[::2], results[1], batch=2)
    assert [y.read().tolist() for y in results] == [[1, 6], [7]]


def test_the_table_names_the_offsets():
    assert [runtime().opgen_op_offsets(op.handle) for op in (sparse["spmv"], ops["sum"])] == [3, -1]
    assert sparse["spmv"].extents[3:] == ["whole", "segment"]


def test_what_is_refused_writes_nothing(queue):
    x, starts = given(queue, "i64", np.ones(6)), given(queue, "i64", [0, 2, 6])
    y = poisoned(queue, "i64", 4)
    for arguments, cause in [
        ((x, starts, y[:3]), "'y' has shape (3,), and 'starts' has the offsets of 2 segments"),
        ((x, starts, y.view(lambda y: y.reshape(2, 2))), "'y' must have one axis"),
        ((x.view(lambda x: x.reshape(2, 3)), starts, y[:2]), "1-D arrays, and the shape is (2, 3)"),
        ((x, starts, starts[1:]), "'y' overlaps 'starts'"),
    ]:
        with refused(2, re.escape(cause)):
            probe["ragged_sum"](queue, *arguments)
    with refused(2, "with no axis named"):
        probe["ragged_sum"](queue, x, starts, y[:2], axes=[])
    with refused(2, "'y' is NULL"):
        probe["ragged_sum"].typed(queue, "i64", x, starts, None, n=6)
    assert all(array.is_untouched() for array in (x, starts, y))
