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
        x, y = drawn(queue, t, *shape), poisoned(queue, t, shape)
        angles = drawn(queue, w, 2, 1, 9, 1, half)
        model["rope"](queue, x, angles[0], angles[1], y, axes=[axis])
        (a, b), (c, s) = np.moveaxis(wide(x), axis, 0), wide(angles)
        assert_close(y.read(), np.stack([a * c - b * s, b * c + a * s], axis), ulps=2, scale=16)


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


def sampled(queue, x, temperature):
    token = poisoned(queue, "i64", len(x.mirror))
    model["sample"](queue, x, token, given(queue, "i64", [SEED]), float(temperature))
    return token.read()


@each_type
@pytest.mark.parametrize("n", [7, 1000, 50_257, 131_072])
def test_sample_is_gumbels_method(queue, t, n):
    x = drawn(queue, t, 5, n)
    noise = np.log(-np.log(exact.random_uniform(SEED, np.arange(5 * n).reshape(5, n))))
    assert_same(sampled(queue, x, 0.7), (wide(x) - 0.7 * noise).argmax(1))
    assert_same(sampled(queue, x, 0), wide(x).argmax(1))


def test_samples_follow_the_softmax(queue):
    logits, n = np.array([0, 1, -np.inf, 2, np.nan]), 40_000
    tokens = sampled(queue, given(queue, "f32", np.tile(logits, (n, 1))), 1)
    shares, wanted = np.bincount(tokens, minlength=5) / n, exact.softmax(np.fmax(logits, -np.inf))
    assert (np.abs(shares - wanted) <= 4 * np.sqrt(wanted / n)).all()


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
