"""The real functions of array_api.def, against NumPy and SciPy."""

import inspect

import numpy as np
import pytest
import scipy.special
from support import accuracy, binding, types
from support import standard_references as standard
from support.arrays import evaluate, poisoned, upload
from support.compare import assert_close, assert_same
from support.effort import effort
from support.instructions import each_way
from support.order import hard_rows, order_of, taken
from support.package import opgen
from support.paths import ROOT
from support.refusal import refused
from support.standard import in_python, library

pytestmark = [pytest.mark.toolchain, pytest.mark.large]

MANUAL = (ROOT / "docs/array-api.md").read_text().split("## Accuracy")[1]
ONLY_F64 = "#define ARRAY_API_FLOATS f64\n#define ARRAY_API_COMPLEX 0\n"
SCALARS = {"clip": [-1, 1], "threshold": [0.5, 3]}
TAILED = ("silu", "mish", "gelu", "gelu_tanh")


def real_types(op):
    return [t for t in op.types if t not in types.COMPLEX]


def every_pair(rng, t, count):
    """Of the edge values, and then ordinary ones, for so many arrays."""
    edges = types.edge_values(t)
    if types.is_float(t):
        edges = np.append(edges, types.array(t, [0.5, -0.5, 1.5, 2, -2, 3, -3, 1000, -1000]))
    pairs = [np.repeat(edges, len(edges)), np.tile(edges, len(edges))]
    return [np.append(own, types.random_values(rng, t, 700)) for own in pairs[:count]]


def array_count(op):
    return op.roles.count("in")


def test_it_has_the_standards_names_and_each_has_a_test():
    assert (len(set(standard.ELEMENTWISE)), len(standard.STATISTICAL)) == (67, 9)
    tested = {*standard.ELEMENTWISE, *standard.STATISTICAL, *standard.BEYOND}
    assert {op.name for op in library().operators} == tested | {
        "logcumsumexp",
        "histogram",
        "sort",
        "argsort",
    }
    assert all(op.doc for op in library().operators)


def by_numpy(name, t, inputs):
    if name == "nextafter":
        x, towards = inputs
        return np.where(x == towards, towards, np.nextafter(x, towards))
    exact = getattr(np, name)(*map(types.widen, inputs))
    if name in ("maximum", "minimum") and types.is_float(t):  # NumPy takes either zero
        signs = (np.logical_and if name == "maximum" else np.logical_or)(*map(np.signbit, inputs))
        exact = np.where((inputs[0] == 0) & (inputs[1] == 0), np.where(signs, -0.0, 0.0), exact)
    return types.convert(t, exact) if exact.dtype == np.float64 else exact


@pytest.mark.parametrize("name", standard.EXACT)
def test_an_exact_function_gives_what_numpy_does(queue, name):
    op, rng = library()[name], np.random.default_rng(0)
    for t in real_types(op):
        inputs = every_pair(rng, t, array_count(op))
        if t == "f16" and queue.backend == binding.CUDA:  # as the manual says
            inputs = [np.where(np.isnan(x), np.abs(x), x) for x in inputs]
        for _ in each_way(queue):
            assert_same(evaluate(queue, op, t, *inputs), by_numpy(name, t, inputs))


def test_clip_floor_divide_and_whole_powers(queue):
    xp, rng = library(), np.random.default_rng(0)
    for t in xp["clip"].types:
        x, y = every_pair(rng, t, 2)
        assert_same(evaluate(queue, xp["clip"], t, x, 1, 3), np.clip(x, 1, 3).astype(x.dtype))
        computed = np.float32 if t in types.NARROW else x.dtype
        quotient = np.floor_divide(x.astype(computed), y.astype(computed)).astype(x.dtype)
        assert_same(evaluate(queue, xp["floor_divide"], t, x, y), quotient)
        if t in types.INTS:
            assert_same(evaluate(queue, xp["pow"], t, x, np.maximum(y, 0)), x ** np.maximum(y, 0))
    assert_same(
        evaluate(queue, xp["pow"], "i8", [1, -1, -1, 2, 0], [-3, -3, -2, -1, -1]), [1, -1, 1, 0, 0]
    )
    assert_same(evaluate(queue, xp["clip"], "f32", [1.0], np.nan, 2.0), [np.nan])


@pytest.mark.parametrize("name", standard.INEXACT)
def test_special_values_are_exact(queue, name):
    op, (reference, *scalars) = library()[name], standard.INEXACT[name]
    for t in types.FLOATS:
        inputs = every_pair(np.random.default_rng(0), t, array_count(op))
        wide = [types.widen(x) for x in inputs]
        exact = reference(*wide, *scalars)
        is_special = ~np.isfinite(exact)
        is_special |= np.isin(exact, [0, 1, -1]) & np.any(
            [(x == 0) | ~np.isfinite(x) for x in wide], 0
        )
        for _ in each_way(queue):
            got = evaluate(queue, op, t, *inputs, *scalars)
            assert_same(got[is_special], types.convert(t, exact[is_special]))


def samples(name, t, count):
    rng = np.random.default_rng(0)
    inputs = [rng.permutation(accuracy.anything(rng, t)) for _ in range(count)]
    if name in TAILED:
        return [np.where(inputs[0] < -4, -inputs[0], inputs[0])]
    if name == "logaddexp":
        return [np.abs(inputs[0]), inputs[1]]
    return inputs


def worst_error(queue, name, t):
    op, (reference, *scalars) = library()[name], standard.INEXACT[name]
    inputs = samples(name, t, array_count(op))
    exact = reference(*(x.astype(np.longdouble) for x in inputs), *scalars)
    errors = []
    for _ in each_way(queue):
        got = evaluate(queue, op, t, *inputs, *scalars)
        assert np.array_equal(np.isnan(got), np.isnan(exact))
        errors.append(accuracy.ulps_off(got[~np.isnan(got)], exact[~np.isnan(got)]))
    return max(errors)


@pytest.mark.skipif(np.finfo(np.longdouble).nmant < 63, reason="long double is too short here")
@pytest.mark.parametrize("t", ["f32", "f64"])
@pytest.mark.parametrize("name", standard.INEXACT)
def test_the_worst_error_is_the_manuals(queue, name, t):
    accuracy.assert_as_stated(MANUAL, name, queue, t, worst_error(queue, name, t))


@pytest.mark.parametrize("name", standard.INEXACT)
def test_every_16_bit_value_is_rounded_from_a_close_float(queue, name):
    op, (reference, *scalars) = library()[name], standard.INEXACT[name]
    for t in ("f16", "bf16"):
        x = types.every_value(t)
        x = x[~np.isnan(x)]
        inputs = [x, np.random.default_rng(0).permutation(x)][: array_count(op)]
        wide = [types.widen(own) for own in inputs]
        scale = np.minimum(np.abs(np.maximum(*wide)), 1) if name == "logaddexp" else 0
        got = evaluate(queue, op, t, *inputs, *scalars)
        assert_close(got, reference(*wide, *scalars), 256 if name in TAILED else 8, scale)


def folded(queue, name, x, axis, *scalars):
    op, t = library()[name], types.NAME[x.dtype]
    shape = x.shape if op.kind == "SCAN" else np.sum(np.zeros(x.shape), axis).shape
    result = poisoned(queue, op.types[t][1], shape)
    op(queue, upload(queue, x), result, *scalars, axes=np.atleast_1d(axis).tolist())
    return result.read()


@pytest.mark.parametrize("name", standard.STATISTICAL)
def test_statistics_along_each_axis(queue, name):
    op, rng = library()[name], np.random.default_rng(0)
    scalars = {"correction": 1} if "scalar" in op.roles else {}
    for t in real_types(op):
        x = types.random_values(rng, t, (37, 301))
        if types.is_float(t):
            x = types.array(t, rng.uniform(0.9, 1.1, x.shape))
        for axis in [0, 1] + [(0, 1)] * (op.kind == "REDUCE" and name != "prod"):
            got = folded(queue, name, x, axis, *scalars.values())
            exact = getattr(np, name)(types.widen(x), axis=axis, **scalars)
            if types.is_float(t):
                assert_close(got, exact, 32 if "prod" in name else 12)
            else:
                assert_same(got, exact)


@pytest.mark.parametrize("t", types.FLOATS)
def test_the_special_cases_of_statistics(queue, t):
    def of(name, values, *scalars):
        return folded(queue, name, types.array(t, values), 0, *scalars)

    for name, wanted in {"sum": 0, "prod": 1, "mean": np.nan}.items():
        assert_same(of(name, []), wanted)
    for name in ("max", "min", "mean", "sum", "prod"):
        assert_same(of(name, [1, np.nan, np.inf]), np.nan)
    for name in ("var", "std"):
        for values, correction in [
            ([], 0),
            ([1], 1),
            ([1, 2], 2.5),
            ([1, np.nan], 0),
            ([np.inf], 0),
        ]:
            assert_same(of(name, values, correction), np.nan)
        assert_same(of(name, [3], 0), 0)
    assert_same(of("var", [1, 5], 1.5), 16)
    assert_same(
        of("logcumsumexp", [-np.inf, -np.inf, 2, np.inf, np.inf, np.nan]),
        [-np.inf, -np.inf, 2, np.inf, np.inf, np.nan],
    )


FOLDS = {
    "sum": (np.sum, accuracy.between(0, 1)),
    "mean": (np.mean, accuracy.between(0, 1)),
    "var": (np.var, accuracy.between(1e6, 1e6 + 4), 0),
    "std": (np.std, accuracy.between(1e6, 1e6 + 4), 0),
    "prod": (np.prod, accuracy.between(0.999, 1.001)),
    "cumulative_sum": (np.cumsum, accuracy.between(0, 1)),
    "cumulative_prod": (np.cumprod, accuracy.between(0.999, 1.001)),
    "logcumsumexp": (np.logaddexp.accumulate, accuracy.between(1, 20)),
}


@pytest.mark.skipif(np.finfo(np.longdouble).nmant < 63, reason="long double is too short here")
@pytest.mark.parametrize("t", ["f32", "f64"])
@pytest.mark.parametrize("name", FOLDS)
def test_the_worst_error_of_a_fold_is_the_manuals(queue, name, t):
    (reference, source, *scalars), rng, errors = FOLDS[name], np.random.default_rng(0), []
    for _ in range(16 if library()[name].kind == "REDUCE" else 1):
        x = source(rng, t)
        exact = np.asarray(reference(x.astype(np.longdouble)))
        errors += [
            accuracy.ulps_off(folded(queue, name, x, 0, *scalars), exact) for _ in each_way(queue)
        ]
    accuracy.assert_as_stated(MANUAL, name, queue, t, max(errors))


def test_logcumsumexp_does_not_overflow(queue):
    x = np.random.default_rng(0).uniform(500, 1000, (3, 500)).astype(np.float32)
    exact = [[scipy.special.logsumexp(row[: k + 1]) for k in range(500)] for row in x.astype(float)]
    assert_close(folded(queue, "logcumsumexp", x, 1), np.array(exact), 4)


@pytest.mark.parametrize("t", ["f16", "f32", "f64", "i32", "u8"])
@pytest.mark.parametrize(
    ("bins", "low", "high"),
    [(10, 0.0, 1.0), (7, -0.3, 0.4), (49, 0.1, 98.1), (1, 2.0, 5.0), (4, 3.0, 3.0)],
)
def test_a_histogram_agrees_with_numpy_at_every_edge(queue, t, bins, low, high):
    x = np.arange(120).astype(types.DTYPE[t])
    if types.is_float(t):
        edges = np.histogram_bin_edges(x, bins, (low, high))
        beside = [np.nextafter(edges, side, dtype=x.dtype) for side in (-np.inf, np.inf)]
        x = np.concatenate([x, edges, *beside, types.edge_values(t)])
    for _ in each_way(queue):
        got = evaluate(queue, library()["histogram"], t, [5] * bins, x, bins, low, high)
        assert_same(got, 5 + np.histogram(x, bins, (low, high))[0])
    with refused(binding.VALUE_ERROR, "the range is reversed"):
        evaluate(queue, library()["histogram"], t, [0] * bins, x, bins, high + 1, low)


def test_each_real_function_has_a_gradient_that_agrees_with_its_differences(tmp_path):
    has_none = {"floor_divide", "nextafter", "histogram"}
    maps = [op for op in library().operators if op.kind == "MAP" and op.name not in has_none]
    names = [op.name for op in maps if set(op.types.get("f64", [])) == {"f64"}]
    gradients = "".join(f"GRADIENT({name})\n" for name in [*names, "nextafter"])
    (tmp_path / "all.def").write_text(f'{ONLY_F64}#include "array_api.def"\n{gradients}')
    options = {"cuda": False, "cpu_arch": "native", "cache": tmp_path, "progress": False}
    xp, derived = in_python(), opgen.build(tmp_path / "all.def", lazy=True, **options)
    x = np.array([-2.3, -0.7, 0.2, 0.6, 1.4, 4.1])
    for name in names[:: effort(4, 1)]:
        others = [x[::-1] + 0.05] * (array_count(library()[name]) - 1) + SCALARS.get(name, [])
        f, backward = xp[name], derived[f"{name}_backward"]
        slope = (f(x + 1e-6, *others) - f(x - 1e-6, *others)) / 2e-6
        seed = [own for own in inspect.signature(backward).parameters if own.startswith("grad_")]
        found = np.atleast_2d(backward(x, *others, **{seed[0]: np.ones_like(x)}))[0]
        is_defined = np.isfinite(slope)
        np.testing.assert_allclose(found[is_defined], slope[is_defined], 1e-6, 1e-8, err_msg=name)


def test_it_is_usable_at_once_when_lazy(tmp_path):
    xp = opgen.build("array_api.def", lazy=True, cuda=False, cache=tmp_path, progress=False)
    x = np.array([-2, 0.5, 3], np.float32)
    assert_close(
        xp.selu(x), 1.0507009873554805 * standard.elu(x.astype(float), 1.6732632423543772), 4
    )
    assert_close(np.asarray(xp.std(x, correction=1)), np.std(x.astype(float), correction=1), 4)
    assert len(list(tmp_path.glob("*/instances/*"))) == 2


def test_a_file_of_ones_own_hides_an_installed_list(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "array_api.def").write_text("MAP(own, f32, (inout T x), x = 1)")
    assert list(opgen.build("array_api.def", lazy=True, cuda=False, cache="cache")) == ["own"]
    with pytest.raises(FileNotFoundError, match="elsewhere"):
        opgen.build("elsewhere/array_api.def")


@pytest.mark.parametrize("t", ["i8", "u64", "f16", "bf16", "f32", "f64"])
@pytest.mark.parametrize("descending", [False, True])
def test_sorting(queue, t, descending):
    x = hard_rows(np.random.default_rng(0), t, 300)
    wanted = order_of(x, descending)
    assert_same(evaluate(queue, library()["argsort"], t, x, descending, True), wanted)
    assert_same(evaluate(queue, library()["sort"], t, x, descending, True), taken(x, wanted))
