"""Rounding, conversion, and values that have broken similar libraries."""

import numpy as np
import pytest
from support import types
from support.arrays import evaluate
from support.binding import ops, probe
from support.compare import assert_close, assert_same

NAN, INF = np.nan, np.inf
MIN, MAX = -(2**31), 2**31 - 1


@pytest.mark.parametrize(
    ("name", "t", "inputs", "wanted"),
    [
        ("relu", "f32", [[NAN, -1, 2]], [NAN, 0, 2]),
        ("neg", "f32", [[0.0]], [-0.0]),
        ("max", "f32", [[2, NAN, -0.0, 0.0], [NAN, 7, 0.0, -0.0]], [NAN, NAN, 0.0, 0.0]),
        ("min", "f64", [[2, NAN, -0.0, 0.0], [NAN, 7, 0.0, -0.0]], [NAN, NAN, -0.0, -0.0]),
        ("floor_div", "i32", [[7, MIN, -7], [0, -1, 2]], [0, MIN, -4]),
        ("floor_mod", "i32", [[7, MIN, -7], [0, -1, 2]], [0, 0, 1]),
        ("from_f32", "i32", [[NAN, INF, -INF, 3e9, -1.9]], [0, MAX, MIN, MAX, -1]),
        ("from_f32", "f8e4m3", [[448, 465, 1e4, NAN, -INF]], [448, 448, 448, NAN, -448]),
        ("from_f32", "f8e5m2", [[1e9, INF, -INF, NAN]], [57344, INF, -INF, NAN]),
        ("mul", "f32", [[2.0**-126], [0.5]], [2.0**-127]),
        ("softplus", "f32", [[200]], [200]),
        ("clamp", "f16", [[NAN, -3, 3], -1.0, 1.0], [NAN, -1, 1]),
    ],
)
def test_known_values(queue, name, t, inputs, wanted):
    assert_same(evaluate(queue, ops[name], t, *inputs), wanted)


@pytest.mark.parametrize("t", types.NARROW)
def test_every_code_widens_exactly(queue, t):
    codes = types.every_value(t)
    assert_same(evaluate(queue, ops["to_f32"], t, codes), codes.astype(np.float32))


def around_every_tie(t, source):
    values = np.unique(types.widen(types.every_value(t)))
    values = values[np.isfinite(values)]
    beyond = 2 * values[-1] - values[-2]
    values = np.concatenate([[-beyond], values, [beyond]])
    ties = ((values[1:] + values[:-1]) / 2).astype(types.DTYPE[source])
    near = [np.nextafter(ties, side, dtype=ties.dtype) for side in (-INF, INF)]
    return np.concatenate([values.astype(ties.dtype), ties, *near, types.edge_values(source)])


@pytest.mark.parametrize("t", types.NARROW)
@pytest.mark.parametrize("source", ["f32", "f64"])
def test_narrow_formats_round_once_to_nearest_even(queue, t, source):
    x = around_every_tie(t, source)
    op = ops["from_f32"] if source == "f32" else probe["from_f64"]
    assert_same(evaluate(queue, op, t, x), types.convert(t, x))


@pytest.mark.parametrize("t", types.ALL)
@pytest.mark.parametrize("source", ["f64", "i64"])
def test_convert_near_every_power_of_two(queue, t, source):
    # The second term makes a tie in bf16, which the third decides only if rounding happens once.
    whole = [
        sign * (2**power + tie * (2**power >> 8) + step)
        for power in range(63)
        for sign in (1, -1)
        for tie in (0, 1)
        for step in (-1, 0, 1)
    ]
    x = np.append(types.array(source, whole), types.edge_values(source))
    if source == "f64":
        x = np.append(x, [2.0**63, 2.0**64, -0.9, 255.9, 1e300])
    assert_same(evaluate(queue, probe[f"from_{source}"], t, x), types.convert(t, x))


def test_the_oracle_rounds_as_numpy_does():
    x = around_every_tie("f16", "f64")
    assert_same(types.convert("f16", x), x.astype(np.float16))


@pytest.mark.parametrize(("got", "wanted"), [(NAN, 1.0), (1.0, NAN), (INF, 1.0), (1.0, 1.001)])
def test_comparisons_refuse_what_is_wrong(got, wanted):
    got = np.array([got], np.float32)
    with pytest.raises(AssertionError):
        assert_same(got, [wanted])
    with pytest.raises(AssertionError):
        assert_close(got, np.array([wanted]), 4)
