"""SELECT, through each kernel and instruction set."""

import numpy as np
import pytest
from support import types
from support.arrays import given, poisoned, upload
from support.binding import probe
from support.compare import assert_same
from support.layouts import LAYOUT, STREAMING, forced, random_broadcast, rounds, shifted_run, values
from support.refusal import refused

VARIANTS = pytest.mark.parametrize("variant", [0, STREAMING], ids=["planned", "streaming"])


def assert_starts_with(array, wanted):
    """The rest is as it was."""
    whole = array.mirror.flatten()
    whole[: len(wanted)] = wanted
    assert_same(array.read().ravel().view(np.uint8), whole.view(np.uint8))


def check_above(queue, t, x, limit):
    y, k, count = (poisoned(queue, *own) for own in [(t, x.size, 1), ("i64", x.size), ("i64", ())])
    probe["above"](queue, x, limit, y, k, count)
    wanted = np.flatnonzero(x.mirror.ravel() > limit)
    assert count.read() == len(wanted)
    assert_starts_with(k, wanted)
    assert_starts_with(y, x.mirror.ravel()[wanted])


@VARIANTS
@pytest.mark.parametrize("t", ["u8", "f16", "f32", "f64"])
def test_any_length_and_share(queue, t, variant):
    for rng, _ in rounds(queue, variant, t):
        x = types.array(t, rng.integers(1, 101, int(2 ** rng.uniform(0, 17))))
        limit = int(rng.choice([0, 1, 50, 99, 100]))
        check_above(queue, t, upload(queue, x, int(rng.random() < 0.2)), limit)


@VARIANTS
def test_lengths_around_every_tile(queue, variant):
    rng = np.random.default_rng(0)
    with forced(queue, variant):
        for n in [0, *(2**power + step for power in range(5, 19) for step in (-1, 0, 1))]:
            check_above(queue, "f32", given(queue, "f32", rng.uniform(-1, 3, n)), 0)


def test_long_arrays_with_stretches_of_all_and_of_none(queue):
    rng, n = np.random.default_rng(0), 6_000_011
    x = rng.uniform(0, 1, n) + np.repeat(rng.integers(-1, 2, 100), 60_001)[:n]
    for offset in (0, 1):
        check_above(queue, "f32", given(queue, "f32", x, offset), 0.5)


def test_each_instruction_set(each_cpu):
    for t in ("u8", "f16", "f64"):
        x = types.array(t, np.random.default_rng(0).integers(0, 100, 70_001))
        check_above(each_cpu, t, upload(each_cpu, x), 50)


@pytest.mark.parametrize("variant", [0, LAYOUT], ids=["planned", "general"])
def test_the_order_is_row_major_in_any_layout(queue, variant):
    for rng, shape in rounds(queue, variant):
        x = random_broadcast(rng, queue, "f32", shape)
        check_above(queue, "f32", x, 0)
        mask, x = (random_broadcast(rng, queue, t, shape) for t in ("bool", "bf16"))
        shape = np.broadcast_shapes(mask.shape, x.shape)
        same, y, count = (poisoned(queue, *own) for own in outputs_of_both_where(shape))
        probe["both_where"](queue, mask, x, same, y, count)
        kept = values(mask, shape)
        assert count.read() == kept.sum()
        assert_starts_with(same, kept[kept])
        assert_starts_with(y, values(x, shape)[kept])


def outputs_of_both_where(shape):
    return [("bool", shape), ("bf16", np.prod(shape, dtype=int) + 3), ("i64", 1)]


def test_inputs_of_mixed_widths_stream(queue):
    for rng, _ in rounds(queue, STREAMING):
        shape = (int(2 ** rng.uniform(0, 17)),)
        mask, x = (shifted_run(rng, queue, t, shape, 0) for t in ("bool", "bf16"))
        same, y, count = (poisoned(queue, *own) for own in outputs_of_both_where(shape))
        probe["both_where"](queue, mask, x, same, y, count)
        assert count.read() == mask.mirror.sum()
        assert_starts_with(y, x.mirror[mask.mirror])


@VARIANTS
def test_store_runs_for_kept_elements_alone(queue, variant):
    x, y = np.random.default_rng(0).integers(0, [[1000], [3]], (2, 40_003), np.int32)
    z, count = poisoned(queue, "i32", x.size), poisoned(queue, "i64", ())
    with forced(queue, variant):
        probe["quotients"].typed(
            queue, "i32", upload(queue, x), upload(queue, y), z, count, n=x.size
        )
    assert count.read() == np.count_nonzero(y)
    assert_starts_with(z, x[y != 0] // y[y != 0])


def test_it_needs_no_input_array(queue):
    y, count = poisoned(queue, "i64", 50_000), poisoned(queue, "i64", ())
    probe["multiples"](
        queue, given(queue, "i64", [7]), given(queue, "i64", [5]), y, count, n=50_000
    )
    assert count.read() == 7143
    assert_starts_with(y, 50_005 - np.arange(0, 50_000, 7))


def test_of_nothing_the_count_is_zero(queue):
    for shape in [(0,), (3, 0), (0, 3)]:
        count = poisoned(queue, "i64", ())
        x, y, k = (queue.tensor(None, t, shape) for t in ("f32", "f32", "i64"))
        probe["above"](queue, x, 0, y, k, count)
        assert count.read() == 0
    count = poisoned(queue, "i64", ())
    probe["above"].typed(queue, "f32", None, 0, None, None, count, n=0)
    assert count.read() == 0


def test_what_is_refused_writes_nothing(queue):
    x = given(queue, "f32", np.ones((2, 3)))
    y, k, count = poisoned(queue, "f32", 12), poisoned(queue, "i64", 6), poisoned(queue, "i64", 2)
    for arguments, cause in [
        ((x, 0, y[:5], k, count[:1]), "'y' has room for 5 elements, and all 6 might be kept"),
        ((x[::-1], 0, y, k[:1], count[:1]), "'k' has room for 1 elements"),
        ((x, 0, y[::2], k, count[:1]), "'y' must be contiguous"),
        ((x, 0, y, k, count), "'count' must have one element"),
        ((x, 0, x, k, count[:1]), "'y' overlaps 'x'"),
        ((x, 0, y, k, k[5:]), "'k' overlaps 'count'"),
    ]:
        with refused(2, cause):
            probe["above"](queue, *arguments)
    with refused(2, "'count' is NULL"):
        probe["above"].typed(queue, "f32", None, 0, None, None, None, n=0)
    assert all(array.is_untouched() for array in (x, y, k, count))
