"""The shipped operators are as accurate as the manual says, up to the ends of their types."""

import math

import numpy as np
import pytest
from support import accuracy, types
from support.arrays import evaluate
from support.binding import ops
from support.compare import assert_close, assert_same
from support.instructions import each_way
from support.paths import ROOT

# What the shipped list shares with the standard one is stated with that.
MANUAL = (ROOT / "docs/numbers.md").read_text().split("## Accuracy")[1]
MANUAL += (ROOT / "docs/array-api.md").read_text().split("## Accuracy")[1]


@pytest.mark.large
@pytest.mark.skipif(np.finfo(np.longdouble).nmant < 63, reason="long double is too short here")
@pytest.mark.parametrize("t", ["f32", "f64"])
@pytest.mark.parametrize("name", accuracy.CASES)
def test_the_worst_error_is_the_manuals(queue, name, t):
    measured = max(accuracy.worst_error(queue, name, t) for _ in each_way(queue))
    accuracy.assert_as_stated(MANUAL, name, queue, t, measured)


def reduced(queue, name, t, values):
    return accuracy.result_of(queue, ops[name], t, [types.array(t, values)])


def exactly(t, values):
    return types.widen(types.array(t, values)).astype(np.longdouble)


def assert_near(got, exact, ulps=4):
    """With no allowance for small results, which is where these operators can go wrong."""
    assert accuracy.ulps_off(got, np.asarray(exact, np.longdouble)) <= ulps, (got, exact)


HUGE = {"bf16": 2e38, "f32": 2e38, "f64": 1e308}
TINY = {"bf16": 1e-37, "f32": 1e-37, "f64": 1e-307}
COUNTS = [2, 1000, 300_000]


@pytest.mark.parametrize("count", COUNTS)
@pytest.mark.parametrize("t", ["f32", "f64"])
def test_a_result_that_fits_its_type_is_finite_and_accurate(queue, t, count):
    shape = np.random.default_rng(0).uniform(0.5, 1, count)
    signs = (-1) ** np.arange(count)
    for scale in (HUGE[t], math.sqrt(HUGE[t]), 1, math.sqrt(TINY[t]) / 100, TINY[t]):
        x = exactly(t, shape * scale)
        assert_near(reduced(queue, "mean", t, x), x.mean())
        x = exactly(t, shape * signs * (scale / math.sqrt(count)))
        assert_near(reduced(queue, "norm2", t, x), np.sqrt((x * x).sum()))
    largest = HUGE[t] if t == "f32" else HUGE[t] / count  # as its documentation says
    for scale in (math.sqrt(largest), 1, math.sqrt(TINY[t]) * 10):
        x = exactly(t, shape * signs * scale)
        assert_near(reduced(queue, "var", t, x), x.var(), 12)


def test_bf16_has_the_range_of_f32(queue):
    assert_same(reduced(queue, "mean", "bf16", [2e38, 2e38]), 2e38)
    assert_same(reduced(queue, "var", "bf16", [2.0**62, -(2.0**62)] * 500), 2.0**124)
    assert_same(reduced(queue, "norm2", "bf16", [3 * 2.0**70, 4 * 2.0**70]), 5 * 2.0**70)
    assert_same(reduced(queue, "norm2", "bf16", [3 * 2.0**-90, 4 * 2.0**-90]), 5 * 2.0**-90)


@pytest.mark.parametrize("t", types.FLOATS)
def test_what_is_not_finite_stays_so(queue, t):
    inf, nan = math.inf, math.nan
    for name, values, wanted in [
        ("mean", [1, -inf], -inf),
        ("mean", [inf, -inf], nan),
        ("norm2", [1, -inf], inf),
        ("norm2", [nan, 1], nan),
        ("norm2", [0, 0], 0),
        ("var", [1, inf], nan),
        ("var", [7.3] * 3001, 0),
        ("var", [], nan),
        ("logsumexp", [-inf, -inf], -inf),
        ("logsumexp", [inf, 1], inf),
    ]:
        assert_same(reduced(queue, name, t, values), wanted)


def test_variance_far_from_zero_and_of_huge_values(queue):
    x = exactly("f32", np.random.default_rng(0).normal(1e6, 1, 4096))
    assert_near(reduced(queue, "var", "f32", x), x.var(), 12)
    x = exactly("f32", [1e18, -1e18] * 500)
    assert_near(reduced(queue, "var", "f32", x), x.var(), 12)


@pytest.mark.parametrize("t", ["f16", "bf16"])
def test_the_least_variance_of_a_narrow_type(queue, t):
    x = types.array(t, np.full(2**20 + 1, 1000.0 * 32))
    x.view(np.uint16)[12345] += 1
    assert_close(reduced(queue, "var", t, x), np.float64(exactly(t, x).var()), 2**12)


@pytest.mark.parametrize("t", ["f32", "f64"])
def test_a_small_term_of_logsumexp_counts(queue, t):
    assert_near(reduced(queue, "logsumexp", t, [0, -20]), math.log1p(math.exp(-20)))


@pytest.mark.parametrize("t", HUGE)
def test_linspace_over_the_whole_range(queue, t):
    ends = float(exactly(t, HUGE[t]))
    got = evaluate(queue, ops["linspace"], t, -ends, ends, shape=5)
    assert_same(got, [-ends, -ends / 2, 0, ends / 2, ends])


@pytest.mark.parametrize("t", types.FLOATS)
@pytest.mark.parametrize("name", ["silu", "gelu"])
def test_activations_at_the_infinities(queue, name, t):
    got = evaluate(queue, ops[name], t, [-math.inf, math.inf, math.nan])
    assert_same(got, [-0.0, math.inf, math.nan])


def test_the_lower_tail_of_gelu(queue):
    exact = -5.5 / 2 * math.erfc(5.5 / math.sqrt(2))
    assert_near(evaluate(queue, ops["gelu"], "f32", [-5.5]), [exact], 8)


def test_adamw_with_wide_moments_survives_a_small_gradient(queue):
    w, m, v = types.array("f16", [1]), np.zeros(1, np.float32), np.zeros(1, np.float32)
    for step, g in enumerate([1e-3, 0], 1):
        scalars = 1e-3, 0.9, 0.999, 1e-8, 0.0, 1 - 0.9**step, 1 - 0.999**step
        w, m, v = evaluate(queue, ops["adamw_mixed"], "f16", w, m, v, [g], *scalars)
    assert_close(w, np.array([0.99833]), 0)


@pytest.mark.parametrize(
    ("name", "limit"),
    [
        ("recur", "infinite"),
        ("axpy", "overflow"),
        ("swiglu", "underflow"),
    ],
)
def test_a_limit_is_in_the_operators_documentation(name, limit):
    assert limit in ops[name].doc
