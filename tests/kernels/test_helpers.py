"""sigmoid and the random numbers."""

import numpy as np
import pytest
from support import row_references as exact
from support import types
from support.arrays import evaluate
from support.binding import probe
from support.compare import assert_close, assert_same

# The known answers of Random123 (D. E. Shaw Research): a counter, a key and their block.
PUBLISHED = [
    ([0] * 4, [0] * 2, [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]),
    ([0xFFFFFFFF] * 4, [0xFFFFFFFF] * 2, [0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD]),
    (
        [0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344],
        [0xA4093822, 0x299F31D0],
        [0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1],
    ),
]


@pytest.mark.parametrize(("counter", "key", "block"), PUBLISHED)
def test_the_reference_gives_the_published_blocks(counter, key, block):
    """A position has 64 bits, so the other two counters are beyond any body."""
    assert list(exact.philox(counter, key)) == block


def test_random_bits_are_philox(queue):
    assert evaluate(queue, probe["drawn"], "u64", [0], range(4))[0].tolist() == PUBLISHED[0][2]
    seed, k = types.random_values(np.random.default_rng(0), "u64", (2, 5000))
    bits, uniform, _ = evaluate(queue, probe["drawn"], "u64", seed, k)
    assert_same(bits, exact.random_bits(seed, k))
    assert_same(uniform, exact.random_uniform(seed, k).astype(np.float32))


def test_random_normal_is_standard_normal_and_the_same_everywhere(queue, cpu):
    n = 200_000
    normal = evaluate(queue, probe["drawn"], "u64", [7], range(n))[2].astype(np.float64)
    for power, moment, variance in [(1, 0, 1), (2, 1, 2), (3, 0, 15), (4, 3, 96)]:
        assert abs((normal**power).mean() - moment) < 4 * np.sqrt(variance / n)
    for lag in range(1, 5):
        assert abs(np.corrcoef(normal[lag:] ** 2, normal[:-lag] ** 2)[0, 1]) < 4 / np.sqrt(n)
    assert_close(evaluate(cpu, probe["drawn"], "u64", [7], range(n))[2], normal, ulps=4)


@pytest.mark.parametrize("t", ["f32", "f64"])
def test_sigmoid_never_overflows(queue, t):
    x = types.array(t, [-np.inf, -1e30, -700, -87, -1, 0, 3, 100, 1e30, np.inf, np.nan])
    with np.errstate(invalid="ignore"):
        wanted = np.exp(-np.logaddexp(0, -x.astype(np.longdouble))).astype(np.float64)
    assert_close(evaluate(queue, probe["logistic"], t, x), wanted, ulps=4)


@pytest.mark.parametrize("t", ["f32", "f64"])
def test_a_shrink_factor_is_a_normal_power_of_two(queue, t):
    limits = np.finfo(types.DTYPE[t])
    x = types.array(t, [0, 1e-40, 1.99, 2, -5, 2.0**100, limits.max, np.inf, np.nan])
    wanted = types.array(t, [1, 1, 1, 0.5, 0.25, 2.0**-100, *[limits.tiny] * 3])
    assert np.array_equal(evaluate(queue, probe["shrinker"], t, x), wanted)
