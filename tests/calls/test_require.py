"""require, in each clause and kernel: it fails on bad data, once, and never on good data."""

import numpy as np
import pytest
from support import types
from support.arrays import evaluate, given, poisoned, upload
from support.binding import CPU, VALUE_ERROR, check, model, ops, probe, runtime
from support.layouts import (
    ACROSS,
    ALONG,
    GLOBAL_BINS,
    LAYOUT,
    SHARED_BINS,
    SPLIT,
    STREAMING,
    TILES,
    forced,
)
from support.refusal import refused

MESSAGE = r"""x is "0", 100% `so' \$1"""
SHAPES = [(1,), (7,), (1, 1025), (70_001,), (3, 5), (129, 33), (5, 4099), (2001, 3), (2, 300_007)]
FOLDS = [0, LAYOUT, LAYOUT | ALONG | SPLIT, LAYOUT | ACROSS, LAYOUT | ACROSS | SPLIT]
VARIANTS = {
    "map": [0, LAYOUT, LAYOUT | TILES],
    "reduce": FOLDS,
    "ordered": FOLDS,
    "scan": [*FOLDS, STREAMING],
    "reverse": [*FOLDS, STREAMING],
    "row": [0, ALONG | SPLIT, ACROSS, ACROSS | SPLIT],
    "select": [0, LAYOUT, STREAMING],
    "at": [0, SHARED_BINS, GLOBAL_BINS],
    "update": [0, SHARED_BINS, GLOBAL_BINS],
    "segments": [0, SPLIT],
    "segment_scan": [0, SPLIT],
}


def sync(queue):
    check(runtime().opgen_sync(queue.handle))


def vet(queue, name, t, x, banned=99, axis=-1, offset=0):
    """Calls probe's vet_NAME, and waits for it."""
    op, x = probe[f"vet_{name}"], types.array(t, x)
    x, axis = (x.ravel(), 0) if "segment" in name else (x, axis)
    starts = np.unique(np.linspace(0, 1, 40) ** 3 * x.size // 1).astype(np.int64)
    shapes = {"row": np.delete(x.shape, axis), "front": x.size, "segment": len(starts) - 1}
    known = {"x": upload(queue, x, offset), "banned": banned, "starts": upload(queue, starts)}
    known |= {"to": given(queue, "i32", [0] * 5), "count": poisoned(queue, "i64", ())}
    if "y" in op.names:
        known["y"] = poisoned(queue, t, shapes.get(op.extents[op.names.index("y")], x.shape))
    folds = op.kind in ("REDUCE", "SCAN", "ROW") and "segment" not in name
    op(queue, *map(known.get, op.names), **{"axes": [axis]} if folds else {})
    sync(queue)


@pytest.mark.parametrize("t", ["u8", "f32"])
@pytest.mark.parametrize("name", VARIANTS)
def test_it_fails_where_one_element_is_bad_and_not_otherwise(queue, name, t):
    rng = np.random.default_rng(0)
    for variant in VARIANTS[name]:
        for shape in SHAPES:
            x = rng.integers(1, 6, shape)
            how = {"axis": int(rng.integers(len(shape))), "offset": int(rng.integers(2))}
            with forced(queue, variant):
                vet(queue, name, t, x, **how)
                x.flat[rng.choice([0, x.size - 1, rng.integers(x.size)])] = 0
                with refused(VALUE_ERROR, f"^vet_{name}: {MESSAGE}$"):
                    vet(queue, name, t, x, **how)
            sync(queue)


@pytest.mark.parametrize("name", ["reduce", "scan", "row", "select"])
@pytest.mark.parametrize("n", [1, 1000, 100_000])
def test_it_sees_only_results_that_are_final(queue, name, n):
    x = [4, *[3] * n]
    if name != "select":
        vet(queue, name, "f32", x, banned=3)
    with refused(VALUE_ERROR, "it is banned"):
        vet(queue, name, "f32", x, banned=4)


def test_it_works_in_combine(queue):
    with refused(VALUE_ERROR, "9 follows 7"):
        vet(queue, "reduce", "f32", [7, 9] * 1000)


@pytest.mark.gpu
def test_a_later_call_gives_the_failure_once_and_does_no_work(gpu):
    bad, y = given(gpu, "f32", [0]), poisoned(gpu, "f32", 1)
    counter, one, calls = given(gpu, "f32", [0]), given(gpu, "f32", [1]), 0
    probe["vet_map"](gpu, bad, y)
    with refused(VALUE_ERROR, "vet_map: x is"):
        while calls < 10**5:
            ops["add"](gpu, counter, one, counter)
            calls += 1
    assert counter.read() == calls


def test_a_failure_is_its_own_queues(queue):
    other = type(queue)(queue.backend)
    with refused(VALUE_ERROR, "vet_map"):
        probe["vet_map"](queue, given(queue, "f32", [0]), poisoned(queue, "f32", 1))
        assert queue.backend != CPU
        vet(other, "map", "f32", [1])
        sync(queue)


def i64(*values):
    return np.array(values, np.int64)


NAN, INF, SEED = np.nan, np.inf, i64(1).reshape(())
BAD_DATA = [
    (ops, "take", ([1, 2], i64(2)), {}, "index"),
    (ops, "take", ([1, 2], i64(-3)), {}, "index"),
    (ops, "add_at", ([1, 2], i64(2), [5]), {}, "index"),
    (ops, "min_at", ([1, 2], i64(-3), [5]), {}, "index"),
    (ops, "max_at", ([1, 2], i64(2**40), [5]), {}, "index"),
    (ops, "argmax", ([],), {"shape": ()}, "no elements"),
    (ops, "argmin", ([],), {"shape": ()}, "no elements"),
    (ops, "cross_entropy", ([[1, 2, 3]], i64(3)), {"shape": 1}, "a label is beyond its row"),
    (probe, "vet_segments", ([1] * 6, i64(0, 4, 2, 6)), {"shape": 3}, "out of order"),
    (model, "embed", ([1] * 6, i64(2)), {"shape": (1, 3)}, "a token is outside the table"),
    (model, "embed", ([1] * 6, i64(-1)), {"shape": (1, 3)}, "a token is outside the table"),
    (model, "sample", ([[NAN, NAN]], SEED, 1, 0, 1, 0), {"shape": 1}, "-inf or NaN"),
    (model, "sample", ([[-INF, -INF]], SEED, 1, 0, 1, 0), {"shape": 1}, "-inf or NaN"),
    (model, "sample", ([[1, 2]], SEED, NAN, 0, 1, 0), {"shape": 1}, "temperature"),
    (model, "sample", ([[1, 2]], SEED, 1, -1, 1, 0), {"shape": 1}, "is negative"),
    (model, "sample", ([[1, 2]], SEED, 1, 0, NAN, 0), {"shape": 1}, "top_p"),
    (model, "sample", ([[1, 2]], SEED, 1, 0, 1, 2), {"shape": 1}, "min_p"),
    (model, "dropout", ([1, 2], SEED, 1.5), {}, "between 0 and 1"),
]


@pytest.mark.parametrize(("library", "name", "inputs", "options", "message"), BAD_DATA)
def test_a_shipped_operator_reports_bad_data(queue, library, name, inputs, options, message):
    with refused(VALUE_ERROR, f"{name}: .*{message}"):
        evaluate(queue, library[name], "f32", *inputs, **options)
    sync(queue)


def test_a_negative_index_counts_from_the_end(queue):
    assert evaluate(queue, ops["take"], "f32", [1, 2, 3], i64(-1, -3)).tolist() == [3, 1]
    assert evaluate(queue, ops["add_at"], "f32", [1, 2], i64(-1), [5]).tolist() == [1, 7]
