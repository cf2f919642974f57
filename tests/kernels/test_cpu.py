"""What the CPU back end promises with each instruction set, around its drivers' choices."""

import itertools

import numpy as np
import pytest
from support import instructions, row_references, types
from support.arrays import evaluate, poisoned, upload
from support.binding import ops, probe
from support.compare import assert_close, assert_same

# Around a square of a transposition, a block of lanes, a leaf, and a stage's room.
SIDES = [1, 3, 15, 17, 32, 63, 130]
LONG = [(2, 2049), (2049, 2), (33, 1100), (1100, 33), (1, 9001), (9, 16_411), (1031, 70)]
PACKED = [(131, 2), (2, 131), (131, 4), (4, 131), (301, 47), (301, 49), (40, 600)]
SHAPES = [*itertools.product(SIDES, SIDES), *LONG, *PACKED]
VIEWS = {
    "as it is": lambda x: x,
    "transposed": lambda x: x.T,
    "backwards": lambda x: x[::-1, ::-1],
}


def laid_out(queue, values, view):
    return upload(queue, VIEWS[view](values).copy()).view(VIEWS[view])


def bits(values):
    return (
        np.where(np.isnan(values), np.nan, values).astype(values.dtype).view(f"u{values.itemsize}")
    )


@pytest.mark.parametrize("t", ["u8", "u16", "u32", "u64"])
def test_transposes_of_every_size(each_cpu, t):
    rng = np.random.default_rng(0)
    for shape in SHAPES:
        x, y, z = (types.random_values(rng, t, shape) for _ in range(3))
        views = rng.permutation(list(VIEWS))
        arrays = [laid_out(each_cpu, own, view) for own, view in zip((x, y, z), views, strict=True)]
        probe["weave"](each_cpu, *arrays)
        positions = np.arange(x.size).reshape(shape).astype(x.dtype)
        assert_same(arrays[2].read(), 5 * z + 3 * x + y + positions)


@pytest.mark.parametrize("t", types.NARROW)
def test_conversions_round_once_wherever_the_element_lies(each_cpu, t):
    every = types.every_value(t)
    wide = types.widen(every)
    ordered = np.unique(wide[np.isfinite(wide)])
    ties = ((ordered[1:] + ordered[:-1]) / 2).astype(np.float32)
    floats = np.concatenate(
        [ties, np.nextafter(ties, 0), np.nextafter(ties, np.inf), types.edge_values("f32")]
    )
    for length in (None, 7, 9, 63):
        assert_same(
            evaluate(each_cpu, ops["to_f32"], t, every[:length]), wide[:length].astype(np.float32)
        )
        assert_same(
            evaluate(each_cpu, ops["from_f32"], t, floats[-(length or 0) :]),
            types.convert(t, floats[-(length or 0) :]),
        )


def compose(k, x, axis):
    """The last value of v -> (k | 1) v + x, and all before it."""
    k, x = np.moveaxis(k | 1, axis, 0), np.moveaxis(x, axis, 0).copy()
    for step in range(1, len(x)):
        x[step] += x[step - 1] * k[step]
    return np.moveaxis(x, 0, axis)


@pytest.mark.parametrize("view", VIEWS)
def test_folds_along_and_across(each_cpu, view):
    rng = np.random.default_rng(0)
    for shape, axis in itertools.product(SHAPES, (0, 1)):
        k, x = (types.random_values(rng, "u32", shape) for _ in range(2))
        inputs = [laid_out(each_cpu, own, view) for own in (k, x)]
        running, kept = compose(k, x, axis), shape[1 - axis]

        scanned = laid_out(each_cpu, np.zeros_like(x), view)
        probe["composed"](each_cpu, *inputs, scanned, axes=[axis])
        assert_same(scanned.read(), running)

        gain, value, total = (poisoned(each_cpu, t, kept) for t in ("u32", "u32", "u64"))
        probe["compose"](each_cpu, *inputs, gain, value, axes=[axis])
        assert_same(value.read(), running.take(-1, axis))

        probe["weighted"](each_cpu, *inputs, total, axes=[axis])
        weights = np.indices(shape, np.uint64)[axis] + 1
        assert_same(total.read(), (k * weights + x).sum(axis) + shape[axis])


def test_a_fold_of_short_runs_keeps_each_position(each_cpu):
    k, x = (types.random_values(np.random.default_rng(seed), "u32", (7, 500, 4)) for seed in (0, 1))
    total = poisoned(each_cpu, "u64", ())
    probe["weighted"](each_cpu, *(upload(each_cpu, own)[:, :, :3] for own in (k, x)), total)
    k, x = k[:, :, :3].ravel(), x[:, :, :3].ravel()
    assert_same(
        total.read(), np.asarray((k * np.arange(1, k.size + 1, dtype=np.uint64) + x).sum() + k.size)
    )


@pytest.mark.parametrize("t", types.FLOATS)
def test_rows_of_either_axis(each_cpu, t):
    """A row's last step goes back over what is written, unless it is in place."""
    rng = np.random.default_rng(0)
    for shape, view in zip(SHAPES, itertools.cycle(VIEWS)):
        x = types.random_values(rng, t, shape)
        array, result = (laid_out(each_cpu, own, view) for own in (x, np.zeros_like(x)))
        ops["softmax"](each_cpu, array, result)
        assert_close(result.read(), row_references.softmax(types.widen(x)), ulps=40)
        ops["softmax"](each_cpu, array, array)
        assert_same(array.read(), result.read())


def test_pairs_of_bf16_may_start_at_any_element(each_cpu):
    x, y = types.random_values(np.random.default_rng(0), "bf16", (2, 200))
    for first in (0, 1):
        result = poisoned(each_cpu, "bf16", 200).view(lambda own, k=first: own[k : k + 199])
        later = upload(each_cpu, y).view(lambda own: own[1:])
        ops["add"](each_cpu, upload(each_cpu, x[:199]), later, result)
        assert_same(result.read(), types.convert("bf16", types.widen(x[:199]) + types.widen(y[1:])))


@pytest.mark.parametrize("t", types.FLOATS)
@pytest.mark.parametrize("name", ["exp", "log", "tanh", "sigmoid", "gelu", "softplus", "silu"])
def test_a_result_does_not_depend_on_its_position(each_cpu, name, t):
    """Calls of fewer than 16 elements are scalar throughout."""
    rng = np.random.default_rng(0)
    x = np.append(types.random_values(rng, t, 500), types.edge_values(t))
    x = rng.permutation(np.append(x, types.array(t, rng.uniform(-110, 110, 126))))
    in_vectors = evaluate(each_cpu, ops[name], t, x)
    alone = [evaluate(each_cpu, ops[name], t, few) for few in np.split(x, 64)]
    assert_same(bits(np.concatenate(alone)), bits(in_vectors))


@pytest.mark.parametrize("t", ["f32", "f64"])
def test_nor_does_that_of_a_users_body(each_cpu, t):
    x = np.abs(types.random_values(np.random.default_rng(0), t, 640))
    alone = [evaluate(each_cpu, probe["maths"], t, few) for few in np.split(x, 64)]
    assert_same(np.concatenate(alone), evaluate(each_cpu, probe["maths"], t, x))


def results_with_no_maths(queue):
    x, y = np.random.default_rng(0).uniform(0, 1, (2, 67, 2111)).astype(np.float32)
    yield evaluate(queue, ops["axpy"], "f32", 0.3, x, y)
    for name, axis in itertools.product(("sum", "var", "cumsum"), (0, 1)):
        result = poisoned(queue, "f32", x.shape if name == "cumsum" else x.shape[1 - axis])
        ops[name](queue, upload(queue, x), result, axes=[axis])
        yield result.read()
    yield evaluate(queue, ops["layer_norm"], "f32", x, y[0], y[1], 1e-5)


def test_only_maths_functions_differ_between_instruction_sets(each_cpu):
    with instructions.forced("baseline"):
        wanted = list(results_with_no_maths(each_cpu))
    for got, own in zip(results_with_no_maths(each_cpu), wanted, strict=True):
        assert_same(got, own)


@pytest.mark.parametrize("t", ["f16", "f32", "f64"])
def test_extremes_keep_nan_and_the_sign_of_zero_in_any_lane(each_cpu, t):
    for name, usual, rare in [
        ("amax", -0.0, 0.0),
        ("amin", 0.0, -0.0),
        ("amax", np.inf, -np.nan),
        ("amin", -np.inf, np.nan),
    ]:
        x = types.array(t, np.where(np.eye(77), rare, usual))
        for axis in (0, 1):
            result = poisoned(each_cpu, t, 77)
            ops[name](each_cpu, upload(each_cpu, x), result, axes=[axis])
            assert_same(result.read(), [rare] * 77)


@pytest.mark.parametrize("t", ["f32", "f64"])
@pytest.mark.parametrize("name", ["amin", "amax"])
def test_extremes_order_every_two_edge_values(each_cpu, name, t):
    """They are folded as integers, among which the NaNs of least and most payload lie outermost."""
    edges = types.edge_values(t)
    unsigned = np.dtype(f"u{edges.itemsize}")
    infinities = np.array([np.inf, -np.inf], edges.dtype).view(unsigned)
    nans = np.append(infinities + 1, infinities | np.iinfo(unsigned).max >> 1).view(edges.dtype)
    edges = np.append(edges[edges != 0], nans)
    pairs = np.stack(np.meshgrid(edges, edges), -1).reshape(-1, 2)
    result = poisoned(each_cpu, t, len(pairs))
    ops[name](each_cpu, upload(each_cpu, pairs), result, axes=[1])
    with np.errstate(invalid="ignore"):
        assert_same(result.read(), getattr(np, name)(pairs, 1))
