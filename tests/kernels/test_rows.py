"""The shipped ROW operators against f64, and what every ROW promises."""

import numpy as np
import pytest
from support import row_references as exact
from support import types
from support.arrays import given, poisoned, upload
from support.binding import CPU, UNSUPPORTED, VALUE_ERROR, ops, probe
from support.compare import assert_close, assert_same
from support.effort import effort
from support.refusal import refused

# Teams, blocks and clusters change where a row has so many bytes.
SHARES = [96, 144, 192, 256]  # a thread's bytes
TEAMS = [share * threads for share in SHARES for threads in (4, 8, 16, 32, 64)]
CLUSTER_ROOM = 16 * (227 << 10) * 3 // 4  # on sm_90
SHORT_ROWS = [16, 32, 64, 128, 256, *TEAMS]
LONG_ROWS = [32 << 10, 64 << 10, 256 << 10, 512 << 10, CLUSTER_ROOM]


def call(queue, name, x, *others, result=None, **options):
    """`others` are the arrays after x, and then any eps."""
    t = types.NAME[x.dtype]
    out = poisoned(queue, *(result or (t, x.shape)))
    arrays = [upload(queue, own) for own in (x, *others) if isinstance(own, np.ndarray)]
    ops[name](queue, *arrays, out, *others[len(arrays) - 1 :], **options)
    return out.read()


def check_softmaxes(queue, x, labels):
    wide, t = types.widen(x), types.NAME[x.dtype]
    assert_close(call(queue, "softmax", x), exact.softmax(wide), ulps=40)
    assert_close(call(queue, "log_softmax", x), exact.log_softmax(wide), ulps=16, scale=1)
    losses = call(
        queue, "cross_entropy", x, labels, result=("f64" if t == "f64" else "f32", len(x))
    )
    assert_close(losses, exact.cross_entropy(wide, labels), ulps=16, scale=1)


def check_norms(queue, x, w, b):
    wide = [types.widen(own) for own in (x, w, b)]
    assert_close(call(queue, "rms_norm", x, w, 1e-6), exact.rms_norm(*wide[:2], 1e-6), ulps=16)
    got = call(queue, "layer_norm", x, w, b, 1e-5)
    assert_close(got, exact.layer_norm(*wide, 1e-5), ulps=16, scale=8)


@pytest.mark.parametrize("t", types.FLOATS)
@pytest.mark.parametrize(
    ("boundaries", "others"),
    [
        (SHORT_ROWS, [1, 2, 3, 4, 5, 197, 576]),
        pytest.param(LONG_ROWS, [7168, 50_257], marks=pytest.mark.large),
    ],
    ids=["short", "long"],
)
def test_lengths_around_every_boundary(queue, t, boundaries, others):
    rng, size = np.random.default_rng(0), types.DTYPE[t].itemsize
    if queue.backend == CPU and boundaries is LONG_ROWS:  # which are those of the GPU's kernels
        boundaries = effort(boundaries[size % 3 :: 3], boundaries)
    for n in [bytes // size + step for bytes in boundaries for step in (-1, 0, 1)] + others:
        x = types.random_values(rng, t, (37 if n < 300 else 3 if n < 70_000 else 1 + n % 2, n))
        check_softmaxes(queue, x, rng.integers(n, size=len(x), dtype=rng.choice(["i4", "i8"])))
        weights = "f32" if t != "f64" and n % 3 == 0 else t
        check_norms(queue, x, *types.random_values(rng, weights, (2, n)))


@pytest.mark.parametrize("t", ["bf16", "f32"])
@pytest.mark.parametrize("n", [5, 197, 4096, 70_001])
def test_masks_nans_and_ignored_labels(queue, t, n):
    x = np.random.default_rng(n).uniform(-4, 4, (8, n))
    x[0, 1:] = x[1, :-1] = x[2] = x[3, n // 2] = -np.inf
    x[4, -2] = x[5, 0] = np.nan
    x[6] += 1e30
    labels = np.array([0, n - 1, 0, n // 2, 1, -100, 2, -1])
    check_softmaxes(queue, types.array(t, x), labels)
    with refused(VALUE_ERROR, "a label is beyond its row"):
        check_softmaxes(queue, types.array(t, x), labels + 2**32)


@pytest.mark.parametrize("n", [100, 4099, 140_000])
@pytest.mark.parametrize(("t", "mean"), [("f16", 1e3), ("bf16", 200), ("f32", 1e3), ("f32", 1e6)])
def test_a_large_mean_costs_layer_norm_no_digits(queue, n, t, mean):
    x = types.array(t, np.random.default_rng(n).normal(mean, 1, (3, n)))
    x[1], x[2, 7] = x[1, 0], np.nan
    check_norms(queue, x, np.ones(n, "f"), np.zeros(n, "f"))


@pytest.mark.parametrize("t", ["f16", "bf16"])
@pytest.mark.parametrize("n", [5, 300, 9001])
def test_the_least_of_16_bit_values(queue, t, n):
    rng = np.random.default_rng(n)
    x = rng.uniform(1, 9, (40, n))
    x[range(40), rng.integers(n, size=40)] = [np.nan, -np.inf, -1, 0.5] * 10
    x, y = upload(queue, types.array(t, x)), poisoned(queue, "f32", x.shape)
    probe["above_least"](queue, x, y)
    wide = types.widen(x.mirror)
    with np.errstate(invalid="ignore"):
        assert_same(y.read(), (wide - wide.min(1, keepdims=True)).astype(np.float32))


def variances(queue, x, axis=1):
    out = poisoned(queue, "f64", x.shape[1 - axis])
    probe["variance_of"](queue, upload(queue, x), out, axes=[axis])
    return out.read()


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("n", [1, 2, 37, 768, 5000, 300_001])
@pytest.mark.parametrize(("t", "error"), [("i16", 1e-12), ("bf16", 3e-5), ("f64", 1e-12)])
def test_a_variance_far_from_zero_or_beside_an_outlier(queue, t, error, n, axis):
    x = np.random.default_rng(n).normal([[0], [2000], [0], [77]], [[9], [20], [9], [0]], (4, n))
    x[2, 0] = 30_000
    x = types.array(t, x.round())
    got = variances(queue, x if axis else x.T.copy(), axis)
    np.testing.assert_allclose(got, types.widen(x).astype("f8").var(1), rtol=error)


@pytest.mark.parametrize("n", [1, 300])
def test_a_variance_with_an_infinity_is_nan(queue, n):
    x = np.ones((3, n), "f")
    x[:, n // 2] = np.inf, -np.inf, np.nan
    assert np.isnan(variances(queue, x)).all()


@pytest.mark.parametrize("t", ["bf16", "f32"])
@pytest.mark.parametrize("n", [384, 576, 640, 768, 1024, 1280])
def test_a_variance_does_not_depend_on_the_number_of_rows(queue, t, n):
    x = types.array(t, np.random.default_rng(n).normal(size=(3000, n)))
    assert_same(variances(queue, x[:20]), variances(queue, x)[:20])


def moments(queue, x, **options):
    rows, n = x.shape[::-1] if options else x.shape
    outs = poisoned(queue, "f32", rows), poisoned(queue, "f32", rows), poisoned(queue, "bf16", n)
    probe["moments"](queue, x, *outs, **options)
    return [out.read() for out in outs]


@pytest.mark.parametrize(
    "n", [3, 64, 197, 384, 1000, 1024, 4099, 4104, 32_768, 50_257, 262_144, 800_001]
)
def test_a_rows_folds_do_not_depend_on_its_place_or_its_company(queue, n):
    rng = np.random.default_rng(n)
    row = types.array("bf16", rng.normal(size=n) * np.exp(rng.normal(size=n)))
    alone = moments(queue, upload(queue, row[None]))
    for rows, offset in [(1, 1), (2, 0), (9, 3), (3000 if n < 5000 else 3, 4)]:
        together = moments(queue, upload(queue, np.tile(row, (rows, 1)), offset))
        for got, wanted in zip(together[:2], alone[:2], strict=True):
            assert_same(got, np.repeat(wanted, rows))


@pytest.mark.parametrize("n", [3, 100, 9000])
def test_nor_do_those_of_a_row_that_lies_across(queue, n):
    column = types.array("bf16", np.random.default_rng(n).normal(size=(n, 1)))
    whole = upload(queue, np.tile(column, 64))
    alone = moments(queue, whole[:, :1], axes=[0])
    for part in (whole, whole[:, 3:40]):
        for got, wanted in zip(moments(queue, part, axes=[0])[:2], alone[:2], strict=True):
            assert_same(got, np.repeat(wanted, part.shape[1]))


@pytest.mark.parametrize("shape", [(50_000, 24), (2000, 1000), (40, 40_000)])
def test_a_column_adds_up_in_the_compute_type_and_repeats(queue, shape):
    values = np.random.default_rng(0).normal(size=shape) + np.arange(shape[1]) % 2
    x = upload(queue, types.array("bf16", values))
    wide, first = types.widen(x.mirror), moments(queue, x)[2]
    assert_close(first, (wide - wide.mean(1, keepdims=True)).sum(0), ulps=16, scale=shape[0])
    assert_same(moments(queue, x)[2], first)


@pytest.mark.parametrize("n", [197, 50_257, 800_001])
def test_an_output_may_be_the_input(queue, n):
    x = upload(queue, types.random_values(np.random.default_rng(n), "f32", (3, n)))
    ops["softmax"].typed(queue, "f32", x, x, rows=3, n=n)
    assert_close(x.read(), exact.softmax(types.widen(x.mirror)), ulps=40)


def test_a_row_is_the_last_axis_unless_the_call_names_others(queue):
    x = types.random_values(np.random.default_rng(0), "f64", (2, 3, 4))
    assert_close(call(queue, "softmax", x), exact.softmax(x), ulps=8)
    wanted = exact.softmax(x.reshape(2, 12)).reshape(x.shape)
    assert_close(call(queue, "softmax", x, axes=[-1, 1]), wanted, ulps=8)
    assert_same(call(queue, "softmax", np.array(3.0)), np.array(1.0))


def test_nothing_to_do(queue):
    ops["softmax"].typed(queue, "f32", None, None, rows=0, n=5)
    ops["softmax"].typed(queue, "f32", None, None, rows=5, n=0)
    probe["moments"].typed(queue, "bf16", None, None, None, None, rows=0, n=0)
    sums = poisoned(queue, "bf16", 5)
    probe["moments"].typed(queue, "bf16", None, None, None, sums, rows=0, n=5)
    assert_same(sums.read(), [0] * 5)


def test_a_gpu_only_row(queue):
    x = given(queue, "f32", [[1, 3], [2, 2]])
    if queue.backend == 1:
        with refused(UNSUPPORTED, "runs only on a GPU"):
            probe["quick_share"](queue, x, x)
        return
    probe["quick_share"](queue, x, x)
    assert_close(x.read(), np.array([[0.25, 0.75], [0.5, 0.5]]), ulps=2)


@pytest.mark.parametrize(
    ("shapes", "cause"),
    [
        ({"w": (2,)}, r"'w' has shape \(2,\), and a value for each column has \(3,\)"),
        ({"w": (1,)}, "a value for each column"),
        ({"w": (4, 2, 3)}, r"a value for each column has \(1, 1, 3\)"),
        ({"r": (2,)}, r"'r' has shape \(2,\), and a value for each row has \(4, 2\)"),
        ({"r": (4, 2, 3)}, r"a value for each row has \(4, 2, 1\)"),
        ({"total": (1, 2)}, r"'total' has shape \(1, 2\), and the result has \(4, 2\)"),
        ({"sums": (4, 3)}, r"'sums' has shape \(4, 3\), and the result has \(3,\)"),
        ({"x": (1,), "z": (4, 2, 0), "w": (0,), "sums": (0,)}, "'total' has no value.* empty"),
    ],
)
def test_a_wrong_shape_is_refused(queue, shapes, cause):
    op, whole = probe["knit"], (4, 2, 3)
    right = dict(zip(op.names, [whole, whole, 3, (4, 2), (4, 2), 3, 1], strict=True))
    described = zip(op.types["u32"], (right | shapes).values(), strict=True)
    arrays = [poisoned(queue, *own) for own in described]
    with refused(VALUE_ERROR, cause):
        op(queue, *arrays)
    assert all(array.is_untouched() for array in arrays)


def test_a_wrong_typed_call_is_refused(queue):
    x, out = poisoned(queue, "bf16", 12), poisoned(queue, "f32", 6)
    for arrays, rows, n, cause in [
        ((x, out, out[3:], x), 3, 4, "'centred' overlaps 'x'"),
        ((x, out, out[2:], None), 3, 0, "'mean' has no value"),
        ((x, out, out[2:], poisoned(queue, "bf16", 4)), 3, 4, "'mean' overlaps 'spread'"),
        ((x, out, out[3:], None), 3, 4, "'centred' is NULL"),
        ((x, out, out, x), -1, 4, "rows is negative"),
        ((x, out, out, x), 2**40, 2**40, "rows is too large"),
    ]:
        with refused(VALUE_ERROR, cause):
            probe["moments"].typed(queue, "bf16", *arrays, rows=rows, n=n)
    assert x.is_untouched() and out.is_untouched()


def test_the_table_tells_each_arguments_extent():
    assert probe["knit"].kind == "ROW"
    wanted = ["element", "element", "column", "row", "row", "column", "single"]
    assert probe["knit"].extents == wanted


@pytest.mark.large
def test_a_row_longer_than_32_bits_count(queue):
    n = 2**31 + 1001
    address, ones, last = queue.alloc(n), poisoned(queue, "i64", 1), poisoned(queue, "i64", 1)
    try:
        ops["fill"].typed(queue, "u8", address, 1, n=n)
        ops["fill"].typed(queue, "u8", address + n - 3, 0, n=3)
        probe["counted"].typed(queue, "u8", address + 1, ones, last, rows=1, n=n - 1)
        assert (ones.read(), last.read()) == (n - 4, n - 5)
        total = poisoned(queue, "u64", ())
        ops["sum"].typed(queue, "u8", address, total, n=n)
        assert total.read() == 1 + 2 * (n - 4) + 3
    finally:
        queue.free(address)
