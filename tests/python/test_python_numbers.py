"""Data at the ends of the range, where a plain formula gives a plausible and wrong result."""

import ml_dtypes
import numpy as np
import pytest
from support.frameworks import MAKERS, each_of
from support.package import model, opgen, ops
from support.paths import BUILD

SEED = np.array(7)


@pytest.fixture(params=each_of("numpy", "torch-gpu"))
def call(request):
    """With NumPy's arrays, on each device."""
    framework = MAKERS[request.param]()

    def there(function, *values, **keywords):
        placed = [framework.put(own) if isinstance(own, np.ndarray) else own for own in values]
        results = function(*placed, **keywords)
        is_tuple = isinstance(results, tuple)
        return tuple(map(framework.get, results)) if is_tuple else framework.get(results)

    return there


def f32(values):
    return np.array(values, np.float32)


@pytest.mark.large
def test_sample_reaches_a_rare_tail(call):
    logits = np.full(2**18, -19.5, np.float32)
    logits[0] = 0

    def sample(x, seed):
        rows = (
            np.broadcast_to(x, (4096, len(x))) if isinstance(x, np.ndarray) else x.expand(4096, -1)
        )
        return model.sample(rows, seed)

    assert 1 <= np.count_nonzero(call(sample, logits, np.array(0))) <= 12  # of 3.6 on average


def test_sample_breaks_ties_at_a_low_temperature(call):
    counts = np.bincount(call(model.sample, np.full((4000, 4), 30, np.float32), SEED, 1e-7))
    assert len(counts) == 4 and counts.min() > 880


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16])
def test_adamw_takes_no_type_in_which_its_moments_would_vanish(dtype):
    with pytest.raises(TypeError, match="adamw"):
        ops.adamw(*np.ones((4, 2), dtype), 1e-3, 0.9, 0.999, 1e-8, 0, 1, 1)


def test_cumsum_has_64_bits_unless_its_caller_asks_for_fewer(call):
    x = np.array([200, 100], np.uint8)
    assert call(ops.cumsum, x).tolist() == [200, 300]
    assert call(ops.cumsum, x, dtype="u8").tolist() == [200, 44]
    assert ops.cumsum(x, out=x.copy()).tolist() == [200, 44]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_product_is_nan_only_where_a_loop_gives_that(call, dtype):
    x = np.full(100_000, 1.5, dtype)
    x[0] = 0
    assert not call(ops.cumprod, x).any() and call(ops.prod, x) == 0
    assert not call(ops.recur, x, np.zeros_like(x)).any()
    x[:2] = np.inf, 0
    assert np.isnan(call(ops.cumprod, x)[1:]).all() and np.isnan(call(ops.prod, x))


def test_a_product_passes_through_the_ends_of_the_range(call):
    x = f32([2.0**127, 2.0**-149, 2.0**22] * 500)
    assert call(ops.prod, x) == 1
    assert call(ops.cumprod, x).tolist() == [2.0**127, 2.0**-22, 1] * 500


@pytest.mark.parametrize("n", [300, 100_000, 2**23])
@pytest.mark.parametrize(("k", "first"), [(1.5, 1), (-1.5, 1), (0.5, -np.inf), (0.5, np.nan)])
def test_a_recurrence_that_is_not_finite_ends_as_a_loop_does(call, n, k, first):
    x = np.random.default_rng(0).uniform(-0.1, 0.1, n).astype(np.float32)
    x[0] = first
    last = first * np.inf * np.sign(k) ** np.arange(250, n)
    np.testing.assert_array_equal(call(ops.recur, np.full_like(x, k), x)[250:], last)


@pytest.mark.parametrize("size", [3e20, 1e38, 1, 1e-3])
@pytest.mark.parametrize("pairs", [1, 2048])
def test_a_norm_takes_any_finite_values(call, size, pairs):
    signs = f32([1, -1] * pairs)
    x, w, wanted = signs * np.float32(size), abs(signs), signs * size / np.hypot(size, 1e-3)
    np.testing.assert_allclose(call(ops.rms_norm, x, w), wanted, 1e-5)
    np.testing.assert_allclose(call(model.add_rms_norm, x, 0 * x, w)[0], wanted, 1e-5)
    if size < 1e30:  # beyond that the row's sum overflows, and the result is NaN
        np.testing.assert_allclose(call(ops.layer_norm, x, w, 0 * w, 1e-6), wanted, 1e-5)


def test_a_small_log_probability_keeps_its_digits(call):
    x = f32([[0, -18]])
    assert call(ops.log_softmax, x)[0, 0] == pytest.approx(-1.523e-8, rel=1e-3, abs=0)
    assert call(ops.cross_entropy, x, np.array([0]))[0] == pytest.approx(1.523e-8, rel=1e-3, abs=0)


def test_quantize_fp8_divides_by_its_scale():
    q, _ = model.quantize_fp8(np.array([3.0625, 1.3671875], ml_dtypes.bfloat16))
    assert q.astype(np.float32).tolist() == [448, 192]


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16])
def test_add_at_rounds_a_narrow_target_once(call, dtype):
    k = np.random.default_rng(0).permutation(2**20) % 256
    total = call(ops.add_at, np.zeros(256, dtype), k, np.ones(2**20, dtype))
    assert (total.astype(np.float32) == 4096).all()


LIST = """
MAP(seconds, f32, (in i64 ns, out T y), y = (ns - 1.7e18) * 1e-9)
MAP(power, c64, (in T a, out T y), y = a * conj(a))
"""


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    path = tmp_path_factory.mktemp("numbers") / "own.def"
    path.write_text(LIST)
    return opgen.build(path, cache=BUILD / "cache", lazy=True, progress=False)


@pytest.mark.toolchain
def test_a_large_literal_that_float_cannot_hold_stays_double(call, own):
    assert call(own.seconds, np.array([17 * 10**17 + 5 * 10**9])) == pytest.approx(5)


@pytest.mark.toolchain
def test_a_complex_product_is_fused_nowhere_on_a_cpu(own):
    real, imag = f32([0.1, 0.3])
    powers = own.power(np.full(37, 0.1 + 0.3j, np.complex64))
    assert (powers == real * real + imag * imag).all()
