"""Complex numbers and structs, in each kind that takes them."""

import ctypes
import re

import numpy as np
import pytest
from support import types
from support.arrays import Array, given, poisoned, upload
from support.binding import CPU, Library, int64s, probe, runtime
from support.compare import assert_same
from support.layouts import (
    LARGE_TILES,
    SPLIT,
    TILES,
    Reduction,
    assert_holds,
    random_broadcast,
    random_shape,
    random_view,
    rounds,
    values,
    variants,
)
from support.refusal import refused

pic = Library("pic")  # examples/particles.def

VARIANTS = variants({"planned": 0, "small tiles": TILES | SPLIT, "large tiles": LARGE_TILES})
EACH_COMPLEX = pytest.mark.parametrize("t", types.COMPLEX)
SPAN = np.dtype([("low", "i8"), ("high", "i4")], align=True)


def words(word, count):
    return np.dtype([("word", word, (count,))])


STRUCTS = {
    3: words("u1", 3),
    12: words("u4", 3),
    27: words("u1", 27),
    32: words("u2", 16),
    168: words("u8", 21),
}


@EACH_COMPLEX
@VARIANTS
def test_a_complex_map_in_any_layout(queue, t, variant):
    """The parts are small integers, so all is exact."""
    table = given(queue, t, [1j, 2])
    for rng, shape in rounds(queue, variant, t):
        x, y = random_broadcast(rng, queue, t, shape), random_view(rng, queue, t, shape)
        looked_up = np.array([1j, 2, 0])[np.arange(y.size).reshape(shape) % 3]
        wanted = y.mirror + (2 - 3j) * values(x, shape).conj() * 2 + looked_up
        probe["complex_axpy"](queue, x, given(queue, "f32", 4), y, table, 2 - 3j)
        assert_holds(y, wanted)


@EACH_COMPLEX
def test_complex_scalars_by_type_and_from_reals(queue, t):
    for n, shift in [(1, 0), (5003, 0), (5003, 1)]:
        x, y = (given(queue, t, np.arange(n) * own, shift) for own in (1j, 1))
        arrays = x, given(queue, "f32", [2] * n), y, given(queue, t, [])
        probe["complex_axpy"].typed(queue, t, *arrays, 3 + 1j, n=n)
        probe["complex_axpy"](queue, *arrays, 5)
        assert_same(y.read(), types.array(t, np.arange(n) * (2 - 8j)))


@EACH_COMPLEX
@VARIANTS
def test_complex_folds_in_any_layout(queue, t, variant):
    for rng, shape in rounds(queue, variant, t):
        x, y = random_view(rng, queue, t, shape), random_broadcast(rng, queue, t, shape)
        fold = Reduction(rng, shape)
        r = random_view(rng, queue, t, fold.result)
        probe["complex_dot"](queue, x, y, r, axes=fold.named)
        assert_holds(r, (fold.lines(x).conj() * fold.lines(y)).sum(-1))
        if shape:
            axis, sums = int(rng.integers(len(shape))), random_view(rng, queue, t, shape)
            probe["complex_cumsum"](queue, x, sums, axes=[axis])
            assert_holds(sums, x.mirror.cumsum(axis))


@EACH_COMPLEX
def test_long_complex_arrays(queue, t):
    rng, n = np.random.default_rng(0), 300_007
    for shift in (0, 1):
        x, y = (upload(queue, types.random_values(rng, t, n), shift) for _ in range(2))
        r, sums = poisoned(queue, t, ()), poisoned(queue, t, n)
        probe["complex_dot"].typed(queue, t, x, y, r, n=n)
        assert r.read() == np.vdot(x.mirror, y.mirror)
        probe["complex_cumsum"].typed(queue, t, x, sums, n=n)
        assert_same(sums.read(), x.mirror.cumsum())
        starts = np.sort(rng.integers(0, n, 3000))
        probe["complex_sums"](queue, x, given(queue, "i64", starts), sums[:2999])
        assert_same(
            sums[:2999].read(),
            np.diff(np.append(0, x.mirror.cumsum())[starts]).astype(x.mirror.dtype),
        )


def test_selecting_complex_numbers_and_structs(queue):
    for rng, shape in rounds(queue, 0):
        for name, t, keeps in [
            ("upper_half", "c64", lambda x: x.imag > 0),
            ("odd_ones", STRUCTS[12], lambda x: x["word"][..., 1] % 2 == 1),
        ]:
            x = random_view(rng, queue, t, shape)
            y, count = poisoned(queue, t, x.size), poisoned(queue, "i64", ())
            probe[name](queue, x, y, count)
            assert np.array_equal(y.read()[: count.read()], x.mirror[keeps(x.mirror)])


def test_a_cpu_takes_complex_numbers_as_c_aligns_them(queue):
    parts = given(queue, "f64", np.arange(201))
    x = parts[1:].view(lambda own: own.view(np.complex128))
    y = poisoned(queue, "c128", 50)
    if queue.backend == CPU:
        probe["complex_cumsum"](queue, x[::2], y)
        assert_same(y.read(), x.mirror[::2].cumsum())
    else:
        with refused(2, "'x' is not aligned to the 16 bytes of c128"):
            probe["complex_cumsum"](queue, x[::2], y)


def rounds_of(size, queue, variant):
    """A box holds fewer of a larger struct, so shorter arrays span several."""
    for rng, _ in rounds(queue, variant, str(size)):
        yield rng, random_shape(rng, 300_000 // max(size, 8))


def turned_over(x, more, shape):
    wanted = np.empty(shape, x.mirror.dtype)
    wanted["word"] = values(x, shape)["word"][..., ::-1] + values(more, shape)[..., None]
    return wanted


@pytest.mark.parametrize("size", STRUCTS)
@VARIANTS
def test_a_map_of_structs_in_any_layout(queue, size, variant):
    for rng, shape in rounds_of(size, queue, variant):
        x, more = (random_broadcast(rng, queue, t, shape) for t in (STRUCTS[size], "u8"))
        y = random_view(rng, queue, STRUCTS[size], shape)
        probe["turn_over"](queue, x, more, y)
        assert_holds(y, turned_over(x, more, shape))


@pytest.mark.parametrize("size", STRUCTS)
def test_structs_need_only_their_own_alignment(queue, size):
    rng, n, step = np.random.default_rng(0), 3001, STRUCTS[size]["word"].base.itemsize
    more = upload(queue, types.random_values(rng, "u8", n))
    for skipped in range(0, 16, step):
        memory = upload(queue, types.random_values(rng, "u8", skipped + n * size))
        x = memory[skipped:].view(lambda own: own.view(STRUCTS[size]))
        y = poisoned(queue, STRUCTS[size], n)
        probe["turn_over"](queue, x[::-1], more, y)
        assert_holds(y, turned_over(x[::-1], more, n))
        probe["turn_over"](queue, x, more, y)
        assert_holds(y, turned_over(x, more, n))
        probe["turn_over"](queue, x, more, x)
        assert_holds(x, turned_over(x, more, n))


@pytest.mark.parametrize("size", [3, 168])
@VARIANTS
def test_a_struct_as_a_state(queue, size, variant):
    for rng, shape in rounds_of(size, queue, variant):
        x, fold = random_view(rng, queue, STRUCTS[size], shape), Reduction(rng, shape)
        y = random_view(rng, queue, SPAN, fold.result)
        probe["span_of"](queue, x, y, axes=fold.named)
        first, third = fold.lines(x)["word"][..., 0], fold.lines(x)["word"][..., 2]
        assert np.array_equal(y.read()["low"], first.astype("i8").min(-1, initial=2**63 - 1))
        assert np.array_equal(y.read()["high"], third.astype("i4").max(-1, initial=-(2**31)))


@pytest.mark.parametrize("size", [3, 12])
@VARIANTS
def test_a_scan_of_structs(queue, size, variant):
    for rng, shape in rounds_of(size, queue, variant):
        shape = shape or (70_001,)
        x, y = (random_view(rng, queue, STRUCTS[size], shape) for _ in range(2))
        axis = int(rng.integers(len(shape)))
        probe["latest"](queue, x, y, axes=[axis])
        lines = np.moveaxis(x.mirror, axis, -1)
        lines = np.concatenate([np.zeros((*lines.shape[:-1], 1), lines.dtype), lines], -1)
        marked = (lines["word"][..., 0] % 2 == 1) * np.arange(lines.shape[-1])
        wanted = np.take_along_axis(lines, np.maximum.accumulate(marked, -1), -1)[..., 1:]
        assert_holds(y, np.moveaxis(wanted, -1, axis))


def test_a_struct_in_each_other_role(queue):
    rows = np.arange(1, 13, dtype=np.uint32).view(STRUCTS[12])
    k, table = given(queue, "i32", [1, -1, -2, 2, 0]), upload(queue, rows[:2])
    arguments = k, table, upload(queue, rows[2:3]), ctypes.c_void_p(rows[3:].ctypes.data)
    by_table, by_type = (poisoned(queue, STRUCTS[12], 5) for _ in range(2))
    probe["pick"](queue, *arguments, by_table)
    probe["pick"].typed(queue, "struct", *arguments, by_type, n=5, suffix="bytes_12")
    for y in (by_table, by_type):
        assert y.read()["word"][:, 0].tolist() == [4, 7, 10, 0, 1]


def test_a_scatter_reads_them(queue):
    for rng, shape in rounds(queue, 0):
        pixel, z = (
            random_view(rng, queue, STRUCTS[3], shape),
            random_broadcast(rng, queue, "c64", shape),
        )
        bins, own = given(queue, "f64", np.zeros(256)), values(z, shape).ravel()
        probe["bin_power"](queue, bins, pixel, z)
        wanted = np.bincount(pixel.mirror["word"][..., 1].ravel(), own.real**2 + own.imag**2, 256)
        assert_same(bins.read(), wanted.astype(np.float64))


def test_a_row_takes_them_as_scalars(queue):
    tint, y = np.uint32([1, 2, 3]), poisoned(queue, "f32", 2)
    probe["tinted"](queue, given(queue, "f32", [1, 4]), y, ctypes.c_void_p(tint.ctypes.data), 7j)
    assert_same(y.read(), [22, 22])


def test_the_table_gives_sizes():
    op = probe["turn_over"].handle
    sizes = [runtime().opgen_op_instance_size(op, instance, 0) for instance in range(6)]
    assert sizes == [3, 12, 27, 32, 168, 0] and runtime().opgen_op_instance_size(op, 0, 1) == 1


def test_particles_drift(queue):
    p = given(queue, "f32", np.arange(24).reshape(3, 8))
    wanted = p.mirror.copy()
    wanted[:, :3] += 0.5 * wanted[:, 3:6]
    pic["drift"](queue, p.view(lambda own: own.view(np.uint8)), 0.5)
    assert_same(p.read(), wanted)


def test_what_is_refused_writes_nothing(queue):
    memory, more, y = (
        poisoned(queue, "u8", 99),
        given(queue, "u8", 1),
        poisoned(queue, "u8", (2, 12)),
    )

    def rows(first, width, taken):
        return Array(
            memory.memory, memory.mirror[first : first + 2 * width].reshape(2, -1)[:, taken]
        )

    for status, x, cause in [
        (2, rows(2, 12, slice(None)), "'x' is not aligned to the 4 bytes of bytes_12"),
        (2, rows(0, 16, slice(12)), "must step by whole elements of bytes_12, each 12 contiguous"),
        (2, rows(0, 24, slice(None, None, 2)), "has the strides (24, 2)"),
        (1, rows(0, 13, slice(None)), "it can be: bytes_3 (u8, with a last axis of 3), bytes_12"),
        (1, given(queue, "u32", np.ones((2, 3))), "'x' is u32"),
    ]:
        with refused(status, re.escape(cause)):
            probe["turn_over"](queue, x, more, y)
    arrays = given(queue, "i32", [0, 0]), y, y[0]
    for status, last, cause in [
        (1, 1.5, "'last' must be the 12 bytes of a bytes_12"),
        (2, ctypes.c_void_p(None), "'last' is NULL"),
    ]:
        with refused(status, cause):
            probe["pick"](queue, *arrays, last, poisoned(queue, "u8", (2, 12)))
    with refused(1, "'dt' must be a real number"):
        pic["drift"](queue, memory[:32], 1j)
    assert memory.is_untouched() and y.is_untouched()


@EACH_COMPLEX
@pytest.mark.parametrize("count", [2**56 + 1, 2**59])
def test_more_bytes_than_any_memory_has_are_refused(queue, t, count):
    """The largest count that a tensor may have, times 16 bytes, is beyond an int64_t."""
    x, y = given(queue, t, [1j]), poisoned(queue, t, ())
    vast = x.tensor()
    vast.shape = int64s([count])
    with refused(2, "'x' exceeds the address space"):
        probe["complex_dot"](queue, vast, x, y)
    assert y.is_untouched()
