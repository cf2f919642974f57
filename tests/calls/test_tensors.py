"""Particular layouts: those that have broken similar libraries, overlaps, and batches."""

import itertools

import numpy as np
import pytest
from support import types
from support.arrays import given, poisoned, upload
from support.binding import VALUE_ERROR, OpgenError, ops, probe
from support.compare import assert_same
from support.layouts import assert_holds
from support.refusal import refused


def test_gaps_between_rows(queue):
    x, z = given(queue, "f32", np.arange(8).reshape(2, 4))[:, :2], poisoned(queue, "f32", (2, 2))
    ops["mul"](queue, x, given(queue, "f32", [10]), z)
    assert_same(z.read(), [[0, 10], [40, 50]])


@pytest.mark.large
@pytest.mark.parametrize("shape", [(1024, 1024, 4), (3, 65535), (3, 65536), (3, 65537), (200, 333)])
def test_the_first_two_axes_swapped(queue, shape):
    x = upload(queue, types.random_values(np.random.default_rng(0), "f16", shape))
    x = x.view(lambda mirror: mirror.swapaxes(0, 1))
    y = poisoned(queue, "f16", x.shape)
    ops["neg"](queue, x, y)
    assert_same(y.read(), -x.mirror)


@pytest.mark.parametrize("t", ["f16", "f32"])
def test_several_transposed_inputs(queue, t):
    rng = np.random.default_rng(0)
    arrays = [types.random_values(rng, name, (264, 300)) for name in ("bool", t, t)]
    condition, x, y = (upload(queue, array).view(np.transpose) for array in arrays)
    z = poisoned(queue, t, x.shape)
    ops["where"](queue, condition, x, y, z)
    assert_same(z.read(), np.where(*arrays).T)


def test_rank_16(queue):
    x = upload(queue, np.arange(2**16, dtype=np.int32).reshape([2] * 16)).view(np.transpose)
    y, r = poisoned(queue, "i32", [2] * 16), poisoned(queue, "i64", [2] * 8)
    ops["copy"](queue, x, y)
    ops["sum"](queue, x, r, axes=range(0, 16, 2))
    assert_holds(y, x.mirror)
    assert_holds(r, x.mirror.sum(axis=tuple(range(0, 16, 2))))


def test_a_lookup_may_have_a_stride(queue):
    y = poisoned(queue, "i8", 3)
    ops["take"](queue, given(queue, "i8", range(8))[::-2], given(queue, "i64", [0, 3, -2]), y)
    assert_same(y.read(), [7, 1, 3])


@pytest.mark.large
def test_few_elements_that_lie_gigabytes_apart(queue):
    stride = 2**31 + 16
    address = queue.alloc(2 * stride + 3)
    far, near = queue.tensor(address, "u8", (3, 3), (stride, 1)), poisoned(queue, "u8", (3, 3))
    total = poisoned(queue, "u64", 3)
    ops["iota"](queue, far, 1)
    ops["cumsum"](queue, far, far, axes=[0])
    ops["copy"](queue, far, near)
    ops["sum"](queue, far, total, axes=[0])
    queue.free(address)
    assert_same(near.read(), [[1, 2, 3], [5, 7, 9], [12, 15, 18]])
    assert_same(total.read(), [18, 24, 30])


@pytest.mark.large
def test_a_broadcast_to_more_than_2_to_the_31(queue):
    shape = (65536, 32769)
    size = shape[0] * shape[1]
    address, total = queue.alloc(size), poisoned(queue, "u64", ())
    z = queue.tensor(address, "u8", shape)
    ops["fill"](queue, z, 0)
    ops["add"](
        queue,
        given(queue, "u8", np.ones((shape[0], 1))),
        given(queue, "u8", np.ones((1, shape[1]))),
        z,
    )
    highest = poisoned(queue, "u8", ())
    ops["sum"](queue, z, total)
    ops["amax"](queue, z, highest)
    queue.free(address)
    assert (total.read(), highest.read()) == (2 * size, 2)


def test_overlaps_that_are_refused(queue):
    x = given(queue, "f32", np.arange(16).reshape(4, 4))
    flat = x.view(np.ravel)
    with refused(VALUE_ERROR, "add: 'z' overlaps 'y'"):
        ops["add"](queue, x, x.view(np.transpose), x)
    with refused(VALUE_ERROR, "neg: 'y' overlaps 'x'"):
        ops["neg"](queue, flat[:-1], flat[1:])
    with refused(VALUE_ERROR, "neg: 'y' overlaps 'x'"):
        ops["neg"](queue, x[0], x)
    with refused(VALUE_ERROR, r"fill: 'y' overlaps itself: shape \(4,\), strides \(0,\)"):
        ops["fill"](queue, queue.tensor(x.address, "f32", (4,), (0,)), 1)
    with refused(VALUE_ERROR, "sum: 'r' overlaps 'x'"):
        ops["sum"](queue, x, x, axes=[])
    with refused(VALUE_ERROR, "add_at: 'sums' overlaps 'x'"):
        ops["add_at"](queue, flat, given(queue, "i64", [0]), flat)
    assert x.is_untouched()


def test_interleaved_arrays_are_accepted(queue):
    x = given(queue, "i32", np.arange(200_000))
    ops["neg"](queue, x[1::2], x[::2])
    assert_holds(x[::2], -x.mirror[1::2])
    y = given(queue, "i32", np.arange(300_000).reshape(-1, 6))
    ops["add"](queue, y[:, :2], y[:, 4:], y[:, 2:4])
    assert_holds(y[:, 2:4], y.mirror[:, :2] + y.mirror[:, 4:])
    one = poisoned(queue, "i32", 1)
    ops["fill"](queue, queue.tensor(one.address, "i32", (1,), (0,)), 3)
    assert_same(one.read(), [3])


def test_the_overlap_proof_agrees_with_brute_force(cpu):
    rng = np.random.default_rng(5)
    memory = poisoned(cpu, "u8", 4096)
    verdicts = []
    for _ in range(4000):
        shape = rng.integers(1, 5, rng.integers(1, 4)).tolist()
        tensors, covered = [], []
        for name, size in (("u16", 2), ("f32", 4)):
            start, strides = (
                2048 + size * int(rng.integers(-9, 9)),
                rng.integers(-12, 13, len(shape)),
            )
            tensors.append(cpu.tensor(memory.address + start, name, shape, strides.tolist()))
            firsts = [
                start + size * int(strides @ at) for at in itertools.product(*map(range, shape))
            ]
            covered.append([first + byte for first in firsts for byte in range(size)])
        read, written = covered
        overlaps = len(set(written)) < len(written) or not set(written).isdisjoint(read)
        try:
            ops["to_f32"](cpu, *tensors)
            assert not overlaps
        except OpgenError as error:
            assert overlaps and "overlaps" in str(error)
        verdicts.append(overlaps)
    assert 0.2 < np.mean(verdicts) < 0.8


def test_shapes_and_axes_that_are_refused(queue):
    x, y = poisoned(queue, "f32", (2, 3)), poisoned(queue, "f32", (2, 3))
    for call, message in [
        (
            lambda: ops["neg"](queue, x, y[0]),
            r"neg: 'y' has shape \(3,\), and the result has \(2, 3\)",
        ),
        (
            lambda: ops["sum"](queue, x, y[0], axes=[1]),
            r"'r' has shape \(3,\), and the result has \(2,\)",
        ),
        (
            lambda: ops["sum"](queue, x, y[0], axes=[2]),
            r"sum: axis 2 of the shape \(2, 3\) does not exist",
        ),
        (lambda: ops["sum"](queue, x, y[0], axes=[0, -2]), "axis -2 .* is named twice"),
        (lambda: ops["sum"](queue, x, y[0], naxes=1), "naxes is 1, and axes is NULL"),
        (
            lambda: ops["cumsum"](queue, x, y),
            r"cumsum: the call must name one axis of the shape \(2, 3\)",
        ),
        (lambda: ops["cumsum"](queue, x, y, axes=[0, 1]), "must name one axis"),
        (
            lambda: ops["neg"](queue, x, y, axes=[0]),
            "neg: only a REDUCE or a SCAN or a ROW or a SORT takes axes",
        ),
        (
            lambda: ops["histogram"](queue, poisoned(queue, "i64", (2, 2)), x, 0, 1),
            "'bins' must have one axis",
        ),
    ]:
        with refused(VALUE_ERROR, message):
            call()
    assert y.is_untouched()


def test_nothing_to_reduce_into(queue):
    ops["amax"](queue, queue.tensor(None, "f32", (0, 3)), queue.tensor(None, "f32", (0,)), axes=[1])
    r = poisoned(queue, "f32", 3)
    ops["amax"](queue, queue.tensor(None, "f32", (0, 3)), r, axes=[0])
    assert_same(r.read(), [-np.inf] * 3)


def mixed_arrays(queue, names):
    """Mostly contiguous and of the first type, as a model's tensors are."""
    rng = np.random.default_rng(3)
    for _ in range(300):
        size = rng.choice([0, 1, 300, 4096, 5003, 70_000], p=[0.05, 0.1, 0.4, 0.2, 0.2, 0.05])
        name = names[int(rng.random() < 0.01)]
        array = upload(queue, types.random_values(rng, name, size), int(rng.random() < 0.1))
        yield name, array[::2] if rng.random() < 0.1 else array


def test_a_batch_of_maps(queue):
    lists = [(x, x, upload(queue, x.mirror.copy())) for _, x in mixed_arrays(queue, ["u32", "u8"])]
    probe["weave"](queue, *itertools.chain(*lists), batch=len(lists))
    for x, _, z in lists:
        assert_holds(z, 9 * x.mirror + np.arange(x.size).astype(x.mirror.dtype))


def test_a_batch_of_reductions(queue):
    lists = [(x, poisoned(queue, "i64", ())) for _, x in mixed_arrays(queue, ["i32", "i8"])]
    ops["sum"](queue, *itertools.chain(*lists), batch=len(lists))
    assert [r.read() for _, r in lists] == [x.mirror.sum(dtype=np.int64) for x, _ in lists]


def test_a_batch_of_scans(queue):
    arrays = [x for _, x in mixed_arrays(queue, ["i32", "i8"])][:20]
    ops["cumsum"](queue, *(x for x in arrays for _ in "xy"), batch=len(arrays))
    for x in arrays:
        assert_holds(x, np.cumsum(x.mirror, dtype=x.mirror.dtype))
