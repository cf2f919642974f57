"""Further axes and gpu_only, through typed calls and the table."""

import ctypes as c
import math

import numpy as np
import pytest
from support import types
from support.arrays import evaluate, given, poisoned, upload
from support.binding import TYPE_ERROR, UNSUPPORTED, VALUE_ERROR, Library, probe
from support.compare import assert_same
from support.refusal import refused

mixed = Library("mixed")


def as_stored(value, name):
    """A cast, by the rules of the manual."""
    if name == "bool":
        return value != 0
    if name in types.INTS:
        limits = np.iinfo(types.DTYPE[name])
        return min(max(math.trunc(value), limits.min), limits.max)
    return value


@pytest.mark.parametrize("t", types.ALL)
def test_cast_has_every_pair_of_types(queue, t):
    values = types.array(t, [as_stored(value, t) for value in (0, 1, 2.5, 12, 96)] * 41)
    for u in types.ALL:
        wanted = types.array(u, [as_stored(float(value), u) for value in values])
        x, y, strided = upload(queue, values), poisoned(queue, u, 205), poisoned(queue, u, 103)
        typed = getattr(mixed.shared, f"mixed_cast_{t}_{u}")
        assert (
            typed(queue.handle, c.c_void_p(x.address), c.c_void_p(y.address), c.c_int64(205)) == 0
        )
        assert_same(y.read(), wanted)
        mixed["cast"](queue, x[::2], strided)
        assert_same(strided.read(), wanted[::2])


@pytest.mark.parametrize(("t", "w"), [("f16", "f16"), ("f16", "f32"), ("bf16", "f32")])
def test_a_reduction_of_two_types(queue, t, w):
    rng = np.random.default_rng(0)
    x, weight = types.array(t, rng.normal(size=(7, 3001))), types.array(w, rng.random(3001))
    r = poisoned(queue, "f32", 7)
    mixed["rms"](queue, upload(queue, x), upload(queue, weight), r, axes=[1])
    wanted = np.sqrt((weight.astype("d") * x.astype("d") ** 2).mean(axis=1))
    np.testing.assert_allclose(r.read(), wanted, rtol=2e-6, equal_nan=False)


def test_types_that_a_filter_drops_are_refused_with_those_that_fit(queue):
    x, weight, r = given(queue, "f16", [1]), given(queue, "bf16", [1]), poisoned(queue, "f32", ())
    with refused(TYPE_ERROR, "rms: 'weight' is bf16.*f16, f32"):
        mixed["rms"](queue, x, weight, r)


def test_a_value_axis_is_a_scalar_after_the_others(queue):
    op = probe["raised"]
    assert (op.names, op.roles[3], op.types["f32"][3]) == (
        ["x", "y", "scale", "P"],
        "scalar",
        "i32",
    )
    x, y = given(queue, "f32", [2, 3]), poisoned(queue, "f32", 2)
    op.typed(queue, "f32", x, y, 1, 3, n=2)
    assert_same(y.read(), [8, 27])
    op(queue, x, y, 0.5, 2)
    assert_same(y.read(), [2, 4.5])


@pytest.mark.parametrize("count", [0, 1])
@pytest.mark.parametrize(("t", "power", "listed"), [("f32", 4, "2, 3$"), ("f16", 3, "2$")])
def test_a_value_that_is_not_listed_is_refused_with_those_that_are(queue, t, power, listed, count):
    x = given(queue, t, [5])
    with refused(VALUE_ERROR, f"raised: 'P' is {power}; .* can be: {listed}"):
        probe["raised"].typed(queue, t, x, x, 1, power, n=count)
    with refused(VALUE_ERROR, "raised: 'P'"):
        probe["raised"](queue, x, x, 1.0, 2**32 + 2)
    assert_same(x.read(), [5])


def test_a_batch_may_mix_values_and_does_nothing_if_one_is_not_listed(queue):
    a, b = given(queue, "f32", [2]), given(queue, "f32", [2])
    with refused(VALUE_ERROR, "'P' is 5"):
        probe["raised"](queue, a, a, 1.0, 2, b, b, 1.0, 5, batch=2)
    probe["raised"](queue, a, a, 1.0, 2, b, b, 1.0, 3, batch=2)
    assert (a.read(), b.read()) == (4, 8)


def test_gpu_only_is_refused_on_the_cpu(cpu):
    with refused(UNSUPPORTED, "quick: it runs only on a GPU"):
        evaluate(cpu, probe["quick"], "f32", [0])


@pytest.mark.gpu
def test_gpu_only_has_intrinsics_and_device_functors(gpu):
    assert_same(evaluate(gpu, probe["quick"], "f32", [0]), [0.5])
    assert evaluate(gpu, probe["quick_sum"], "f32", [-1, 0.25, 7], shape=()) == 1.25
