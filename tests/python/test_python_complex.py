"""The complex functions of array_api.def, against glibc's in 80-bit arithmetic."""

import numpy as np
import pytest
from support import types
from support.arrays import evaluate
from support.compare import assert_same, require
from support.standard import library

pytestmark = [pytest.mark.toolchain, pytest.mark.large]

EACH_TYPE = pytest.mark.parametrize("t", types.COMPLEX)
WORST_ERROR = 6  # as in the manual: of the distance, in epsilons of the result's magnitude

CIRCULAR = ["sin", "cos", "tan", "sinh", "cosh", "tanh"]
OF_C = ["sqrt", "exp", "log", *CIRCULAR, *(f"a{name}" for name in CIRCULAR)]
REFERENCES = {name: getattr(np, name.replace("a", "arc", name[0] == "a")) for name in OF_C} | {
    "abs": np.abs,
    "log2": lambda z: np.log(z) / np.log(np.longdouble(2)),
    "log10": lambda z: np.log(z) / np.log(np.longdouble(10)),
    "log1p": lambda z: np.where(abs(z) < 0.5, 2 * np.arctanh(z / (2 + z)), np.log(1 + z)),
    "expm1": lambda z: np.where(abs(z) < 1, 2 * np.sinh(z / 2) * np.exp(z / 2), np.exp(z) - 1),
    "sign": lambda z: z / np.abs(z),
    "reciprocal": lambda z: 1 / z,
    "divide": np.divide,
}
EXACT = ["add", "subtract", "multiply", "negative", "positive", "square", "conj", "real", "imag"]
EXACT += ["equal", "not_equal", "isfinite", "isinf", "isnan", "round"]
FOLDS = {"sum": np.sum, "prod": np.prod, "mean": np.mean}
FOLDS |= {"cumulative_sum": np.cumsum, "cumulative_prod": np.cumprod}


def from_parts(t, real, imag):
    z = np.empty(len(real), types.DTYPE[t])
    z.real, z.imag = real, imag
    return z


def crossed(t, sizes):
    parts = np.append(sizes, np.negative(sizes))
    return from_parts(t, np.repeat(parts, len(parts)), np.tile(parts, len(parts)))


def samples(rng, t):
    """Of every magnitude; ordinary; near the unit circle; and where exp(x) overflows."""
    limits, count = np.finfo(types.DTYPE[t]), 10_000
    anywhere = 2 ** rng.uniform(limits.minexp - limits.nmant, limits.maxexp - 1e-3, (2, count))
    ordinary = 2 ** rng.uniform(-12, 5, (2, count))
    angle, radius = rng.uniform(0, 2, count), 1 + rng.uniform(-0.3, 0.3, count)
    edge = np.log(limits.max) + rng.uniform(-2, 2, count), ordinary[1]
    parts = np.hstack([anywhere, ordinary, [radius * np.cos(angle), radius * np.sin(angle)], edge])
    ends = crossed(t, [limits.max, limits.smallest_subnormal, 1])
    return np.append(from_parts(t, *parts * rng.choice([-1, 1], parts.shape)), ends)


def test_each_function_has_a_test():
    listed = {op.name for op in library().operators if "c64" in op.types}
    assert listed == {*REFERENCES, *EXACT, *FOLDS, "pow"}


@EACH_TYPE
@pytest.mark.parametrize("name", REFERENCES)
def test_no_result_that_fits_is_far_off(queue, name, t):
    op, rng, limits = library()[name], np.random.default_rng(0), np.finfo(types.DTYPE[t])
    inputs = [rng.permutation(samples(rng, t)) for _ in range(op.roles.count("in"))]
    with np.errstate(all="ignore"):
        exact = REFERENCES[name](*(x.astype(np.clongdouble) for x in inputs))
        fits = np.maximum(abs(exact.real), abs(exact.imag)) < limits.max / 1.0001
        error = abs(evaluate(queue, op, t, *inputs) - exact) / np.maximum(abs(exact), limits.tiny)
    assert fits.mean() > 0.5
    print(name, t, f"{error[fits].max() / limits.eps:.1f}")
    require((error <= WORST_ERROR * limits.eps) | ~fits, inputs[0], error / limits.eps)


@EACH_TYPE
@pytest.mark.parametrize("name", OF_C)
def test_zeros_infinities_and_nans_are_as_in_c(queue, name, t):
    z = crossed(t, [0, 0.5, 1, 2, 4, np.inf, np.nan])
    got = evaluate(queue, library()[name], t, z)
    with np.errstate(all="ignore"):
        exact = REFERENCES[name](z.astype(np.clongdouble))
    # Where a NaN goes in or comes out, C leaves the signs open. So it does for the zero of a
    # tangent that has no limit.
    has_signs = ~np.isnan(z) & ~np.isnan(exact)
    has_signs &= np.isfinite(z.imag if name in ("exp", "tanh") else z.real if name == "tan" else 0)
    for own, wanted in [(got.real, exact.real), (got.imag, exact.imag)]:
        matches = np.isclose(abs(own), abs(wanted), 1e-5, 0, equal_nan=True)
        require(matches & ((np.signbit(own) == np.signbit(wanted)) | ~has_signs), z, own)


@EACH_TYPE
@pytest.mark.parametrize("name", EXACT)
def test_an_exact_function_gives_what_numpy_does(queue, name, t):
    op = library()[name]
    z = crossed(t, [0, 1.5, 2.5, *([np.inf, np.nan] if name.startswith("is") else [])])
    inputs = [np.repeat(z, len(z)), np.tile(z, len(z))][: op.roles.count("in")]
    assert_same(evaluate(queue, op, t, *inputs), getattr(np, name)(*inputs))


@EACH_TYPE
def test_powers_and_division_by_zero(queue, t):
    z = crossed(t, [0.25, 1, 3])
    x, y = np.repeat(z, len(z)), np.tile(z, len(z))
    error = evaluate(queue, library()["pow"], t, x, y) / x.astype(np.clongdouble) ** y - 1
    assert np.all(abs(error) < 30 * np.finfo(z.dtype).eps)
    assert_same(evaluate(queue, library()["pow"], t, [0, 0, 1j], [0, 2, 0]), [1, 0, 1])
    assert_same(evaluate(queue, library()["sign"], t, [0]), [0])
    assert evaluate(queue, library()["divide"], t, [1 - 1j], [0]) == complex(np.inf, -np.inf)


@EACH_TYPE
@pytest.mark.parametrize("name", FOLDS)
def test_folds(queue, name, t):
    z = types.array(t, np.random.default_rng(0).choice([1, 1j, -1, -1j], (3, 4096)))
    wanted = FOLDS[name](z, axis=1)
    assert_same(evaluate(queue, library()[name], t, z, shape=wanted.shape, axes=[1]), wanted)
