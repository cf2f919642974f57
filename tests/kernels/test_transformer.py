"""The operators of transformer.def against f64."""

import numpy as np
import pytest
from support import row_references as exact
from support import types
from support.arrays import evaluate, given, poisoned, upload
from support.binding import VALUE_ERROR, model
from support.compare import assert_close, assert_same
from support.refusal import refused

each_type = pytest.mark.parametrize("t", ["bf16", "f32"])
each_pair = pytest.mark.parametrize(("t", "w"), [("bf16", "bf16"), ("bf16", "f32"), ("f32", "f32")])
SEED = 2**40 + 12345


def drawn(queue, name, *shape):
    return upload(queue, types.random_values(np.random.default_rng(shape), name, shape))


def wide(array):
    return types.widen(array.mirror)


@each_pair
@pytest.mark.parametrize("n", [197, 7168, 32_768])
def test_add_rms_norm_into_the_residual(queue, t, w, n):
    x, weights, y = drawn(queue, t, 5, n), drawn(queue, w, n), poisoned(queue, t, (5, n))
    residual = upload(queue, x.mirror[::-1].copy())
    model["add_rms_norm"](queue, x, residual, weights, y, residual, 1e-6)
    total = types.convert(t, wide(x) + wide(residual))
    assert_same(residual.read(), total)
    assert_close(y.read(), exact.rms_norm(types.widen(total), wide(weights), 1e-6), ulps=16)


@each_type
@pytest.mark.parametrize("shape", [(9, 7168), (9, 56, 128), (70, 197)])
def test_quantize_fp8_by_token_and_by_group(queue, t, shape):
    values = drawn(queue, t, *shape).mirror.copy()
    values[3] = 0
    x = upload(queue, values)
    q, scale = poisoned(queue, "f8e4m3", shape), poisoned(queue, "f32", shape[:-1])
    model["quantize_fp8"](queue, x, q, scale)
    assert_close(scale.read(), np.maximum(np.abs(wide(x)).max(-1), 1e-10) / 448, ulps=2)
    got, scaled = types.widen(q.read()), wide(x) / scale.read()[..., None]
    bounds = [types.widen(types.convert("f8e4m3", scaled * (1 + way * 2e-7))) for way in (-1, 1)]
    assert ((got == bounds[0]) | (got == bounds[1])).all()


def test_a_nan_spoils_its_own_rows_scale(queue):
    x, scale = given(queue, "f32", [[np.nan] * 8, [448] * 8]), poisoned(queue, "f32", 2)
    model["quantize_fp8"](queue, x, poisoned(queue, "f8e4m3", (2, 8)), scale)
    assert_same(scale.read(), [np.nan, 1])


@each_pair
@pytest.mark.parametrize("half", [64, 21])
def test_rope_of_halves_and_of_neighbours(queue, t, w, half):
    for shape, axis in [((2, 9, 3, 2, half), -2), ((2, 9, 3, half, 2), -1)]:
        x, y = (
            own.view(lambda array, axis=axis: np.moveaxis(array, axis, -1))
            for own in (drawn(queue, t, *shape), poisoned(queue, t, shape))
        )
        angles = drawn(queue, w, 2, 1, 9, 1, half)
        model["rope"](queue, x, angles[0], angles[1], y)
        (a, b), (c, s) = np.moveaxis(wide(x), -1, 0), wide(angles)
        assert_close(y.read(), np.stack([a * c - b * s, b * c + a * s], -1), ulps=2, scale=16)


@each_type
@pytest.mark.parametrize("index", ["i32", "i64"])
def test_embed(queue, t, index):
    table, y = drawn(queue, t, 10, 72), poisoned(queue, t, (2, 3, 72))
    far = 2**31 - 1 if index == "i32" else 2**61
    tokens = np.array([[9, 0, 4], [4, 1, 9]])
    model["embed"](queue, table.view(np.ravel), given(queue, index, tokens), y)
    assert_same(y.read(), table.mirror[tokens])
    with refused(VALUE_ERROR, "a token is outside the table"):
        model["embed"](queue, table.view(np.ravel), given(queue, index, [[0, 0, far]] * 2), y)
        y.read()


def sampled(queue, x, temperature, top_k=0, top_p=1.0, min_p=0.0):
    token, seed = poisoned(queue, "i64", len(x.mirror)), given(queue, "i64", [SEED])
    model["sample"](queue, x, token, seed, float(temperature), top_k, float(top_p), float(min_p))
    return token.read()


def chances(logits, temperature, top_k=0, top_p=1.0, min_p=0.0):
    """Of one row."""
    order = np.argsort(-np.fmax(logits, -np.inf), kind="stable")
    weights = np.exp((np.fmax(logits, -np.inf)[order] - logits[order[0]]) / temperature)
    weights[top_k or len(weights) :] = 0
    weights[np.searchsorted(weights.cumsum(), top_p * weights.sum()) + 1 :] = 0
    weights[weights < min_p] = 0
    return (weights / weights.sum())[np.argsort(order)]


SETTINGS = [(1, 0, 1, 0), (0.7, 5, 1, 0), (1.3, 0, 0.6, 0), (1, 0, 1, 0.2), (2, 6, 0.8, 0.3)]


@each_type
@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_samples_follow_the_filtered_softmax(queue, t, settings):
    logits, n = np.array([0, 1, -np.inf, 2, np.nan, 1, 1, -3, 1.5, 0.25]), 40_000
    tokens = sampled(queue, given(queue, t, np.tile(logits, (n, 1))), *settings)
    shares, wanted = np.bincount(tokens, minlength=len(logits)) / n, chances(logits, *settings)
    assert (np.abs(shares - wanted) <= 4 * np.sqrt(wanted / n)).all()


@each_type
@pytest.mark.parametrize("n", [1000, 50_257, 151_936])
def test_samples_of_a_long_row_spread_over_its_nucleus(queue, t, n):
    """By Kolmogorov's test, with the tokens in the order of their chances."""
    logits, count = wide(drawn(queue, t, 1, n))[0], 60
    x, by_chance = given(queue, t, np.tile(logits, (count, 1))), np.argsort(-logits, kind="stable")
    assert (sampled(queue, x, 0) == logits.argmax()).all()
    for settings in SETTINGS:
        shares, tokens = chances(logits, *settings), sampled(queue, x, *settings)
        gaps = np.cumsum((np.bincount(tokens, minlength=n) / count - shares)[by_chance])
        assert (shares[tokens] > 0).all() and np.abs(gaps).max() < 2.2 / np.sqrt(count)


@pytest.mark.parametrize(
    ("top", "step", "min_p", "wanted"),
    [
        (1e7, 1, 0.5, {1}),
        (1e7, 1, 0.3, {0, 1}),
        (100, 2**-17, 0.5, {1}),
        (np.inf, 1, 0.5, {0, 1, 2}),
    ],
)
def test_min_p_holds_where_logits_are_an_ulp_apart(queue, top, step, min_p, wanted):
    """With the step as the temperature, the chances are as 1/e, 1 and 1/e^2."""
    x = given(queue, "f32", np.tile([top - step, top, top - 2 * step, 0], (500, 1)))
    assert set(sampled(queue, x, step, min_p=min_p)) == wanted


def test_each_row_has_its_own_settings_and_seed(queue):
    logits, n = np.array([0, 1, 2, 1, 1, -3, 1.5, 0.25]), 10_000
    columns = np.repeat(SETTINGS, n, axis=0).T
    seeds, token = np.tile(np.arange(n), len(SETTINGS)), poisoned(queue, "i64", columns.shape[1])
    settings = [
        given(queue, t, own) for t, own in zip(["f32", "i32", "f32", "f32"], columns, strict=True)
    ]
    x = given(queue, "f32", np.tile(logits, (len(seeds), 1)))
    model["sample_each"](queue, x, token, given(queue, "i64", seeds), *settings)
    tokens = token.read()
    for own, drawn_tokens in zip(SETTINGS, tokens.reshape(-1, n), strict=True):
        shares, wanted = np.bincount(drawn_tokens, minlength=8) / n, chances(logits, *own)
        assert (np.abs(shares - wanted) <= 4 * np.sqrt(wanted / n)).all()
    later = slice(n + 77, 2 * n)
    model["sample_each"](
        queue,
        x[later],
        token[: n - 77],
        given(queue, "i64", seeds[later]),
        *[own[later] for own in settings],
    )
    assert_same(token.read()[: n - 77], tokens[later])


@each_type
@pytest.mark.parametrize(("experts", "k"), [(8, 2), (60, 8), (256, 8)])
def test_routes(queue, t, experts, k):
    x, bias = drawn(queue, t, 77, experts), given(queue, "f32", np.arange(experts) % 3 * 4)
    weight, expert = poisoned(queue, "f32", (77, k)), poisoned(queue, "i32", (77, k))
    model["route"](queue, x, weight, expert, k)
    wanted = np.argsort(-wide(x), kind="stable")[:, :k]
    assert_same(expert.read(), wanted.astype(np.int32))
    assert_close(weight.read(), exact.softmax(np.take_along_axis(wide(x), wanted, 1)), ulps=16)

    model["route_sigmoid"](queue, x, bias, weight, expert, 2.5, k)
    scores = 1 / (1 + np.exp(-wide(x)))
    chosen, keys = np.take_along_axis(scores, expert.read(), 1), scores + wide(bias)
    best = np.take_along_axis(keys, expert.read(), 1)
    np.testing.assert_allclose(best, -np.sort(-keys)[:, :k], rtol=3e-7)
    assert (np.diff(np.sort(expert.read())) > 0).all()
    assert_close(weight.read(), 2.5 * chosen / chosen.sum(1, keepdims=True), ulps=16)


@each_type
@pytest.mark.parametrize("p", [0.0, 0.25, 1.0])
def test_dropout(queue, t, p):
    x = drawn(queue, t, 10_003).mirror
    is_kept = exact.random_uniform(SEED, np.arange(x.size)) >= p
    wanted = np.where(is_kept, types.widen(x) / max(1 - p, 1e-9), 0)
    assert_close(evaluate(queue, model["dropout"], t, x, [SEED], p, shape=x.shape), wanted, ulps=2)


@pytest.mark.parametrize("t", ["f16", "bf16"])
def test_adamw_master_keeps_steps_that_its_weights_would_lose(queue, t):
    scalars = 1e-5, 0.9, 0.999, 1e-8, 0.1, 0.1, 0.001
    g = types.array(t, [1e-3, -2])
    master, m, v, w = evaluate(queue, model["adamw_master"], t, [1, 1], [0, 0], [0, 0], g, *scalars)
    g = types.widen(g)
    assert_close(master, 1 - 1e-6 - 1e-5 * np.sign(g), ulps=2)
    assert_close(m, 0.1 * g, ulps=4)
    assert_close(v, (1 - float(np.float32(0.999))) * g * g, ulps=4)
    assert_same(w, types.convert(t, master))
