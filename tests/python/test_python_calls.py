"""The Python package's functions, on NumPy arrays."""

import inspect
import multiprocessing
import pydoc
import sys
from concurrent.futures import ThreadPoolExecutor

import ml_dtypes
import numpy as np
import pytest
from support.compare import assert_same
from support.package import opgen, ops, probe
from support.paths import BUILD


def f32(*values):
    return np.array(values, np.float32)


@pytest.mark.parametrize(
    ("function", "signature"),
    [
        (ops.add, "(x, y, *, out=None, order='C')"),
        (ops.ema, "(m, g, beta)"),
        (ops.sum, "(x, *, out=None, axis=None, keepdims=False, order='C')"),
        (ops.cumsum, "(x, *, out=None, axis=None, dtype=None, order='C')"),
        (ops.from_f32, "(x, *, out=None, dtype=None, order='C')"),
        (ops.iota, "(start, *, out=None, dtype=None, shape=None, like=None)"),
        (probe.and_, "(x, y, *, out=None, order='C')"),
        (probe.awkward, "(out_, lambda__, lambda_, *, out=None, order='C')"),
    ],
)
def test_signatures(function, signature):
    assert str(inspect.signature(function)) == signature


def test_the_library_describes_itself():
    assert ops.take.__doc__.startswith("src[k]. A negative k counts from the end.\n\nMAP, where T")
    assert ops.take.__doc__.endswith("    src: lookup T\n    k: in i64\n    y: out T")
    assert "adamw(w, m, v, g, lr," in pydoc.plain(pydoc.render_doc(ops))
    assert probe["and"] is probe.and_ and "and" in list(probe) and "and_" in dir(probe)
    with pytest.raises(AttributeError, match="'ops' has no attribute 'addd'"):
        ops.addd(1)


def test_loading_needs_the_file_and_its_prefix(tmp_path):
    (tmp_path / "renamed.so").symlink_to(BUILD / "libops.so")
    with pytest.raises(ValueError, match=r"no renamed_library\(\).*prefix="):
        opgen.load(tmp_path / "renamed.so")
    assert "add" in opgen.load(tmp_path / "renamed.so", prefix="ops")
    with pytest.raises(FileNotFoundError):
        opgen.load(tmp_path / "libnone.so")


def test_a_call_returns_its_outputs_or_else_what_it_updated():
    x, z = f32(1, 2), f32(0, 0)
    assert ops.add(x, y=x, out=z) is z
    assert ops.ema(z, x, beta=0.5) is z
    assert_same(z, [1.5, 3])
    lo, hi = probe.span(np.array([[1, 5], [3, 2]], np.float16), axis=0, keepdims=True)
    assert_same(lo, [[1, 2]]), assert_same(hi, [[3, 5]])
    assert probe.span(x, out=(z[:1], z[1:]))[1].base is z
    assert_same(z, [1, 2])
    assert probe.greet(0, shape=0) is None


def test_types_and_shapes_that_no_input_gives():
    for dtype in ("bf16", "bfloat16", ml_dtypes.bfloat16, np.dtype(ml_dtypes.bfloat16)):
        assert_same(ops.from_f32(f32(257), dtype=dtype), np.array([256], ml_dtypes.bfloat16))
    for dtype in ("float", "int", "double", "half"):  # as NumPy reads them
        assert ops.fill(1, shape=1, dtype=dtype).dtype == np.dtype(dtype)
    assert_same(ops.iota(5, shape=(2, 2), dtype=int), np.array([[5, 6], [7, 8]]))
    assert_same(ops.fill(2**64 - 1, shape=(), dtype="u64"), np.array(2**64 - 1, np.uint64))
    assert_same(ops.fill(10**30, out=f32(0)), [1e30])
    assert_same(probe.triangle(shape=4), np.array([0, 1, 3, 6]))
    assert_same(ops.clamp(f32(0, 9), np.float16(1), np.int8(2)), [1, 2])


def test_lists_make_a_batch():
    xs = [f32(1, 2), np.ones((2, 2), np.float64)]
    sums = ops.sum(xs)
    assert isinstance(sums, list) and [s.item() for s in sums] == [3, 4]
    ops.axpy([2, 3], xs, outs := [np.ones_like(x) for x in xs])
    assert_same(outs[0], [3, 5]), assert_same(outs[1], [[4, 4], [4, 4]])
    assert [z.tolist() for z in ops.add((f32(1), f32(2, 3)), f32(10))] == [[11], [12, 13]]
    los, his = probe.span([f32(1, 2), f32(4, 3)])
    assert [v.item() for v in los + his] == [1, 3, 2, 4]
    assert ops.add([], []) == []


class Foreign:
    """Of no known framework, and from before DLPack had versions."""

    def __init__(self, array):
        self.array = array

    def __dlpack__(self):
        return self.array.__dlpack__()


def test_any_dlpack_array_serves_where_nothing_is_allocated():
    x = f32(1, 2)
    ops.neg(Foreign(x), out=Foreign(x))
    assert_same(x, [-1, -2])
    with pytest.raises(TypeError, match="cannot allocate.*pass out="):
        ops.neg(Foreign(x))


X, MATRIX = f32(1, 2, 3), np.ones((2, 3), np.float32)
FROZEN = np.frombuffer(bytes(12), np.float32)
REFUSALS = [
    (TypeError, "add: 'y' is f64; with the other", lambda: ops.add(X, X.astype(float))),
    (TypeError, "add: 'y' must be a plain array, not float", lambda: ops.add(X, 1.0)),
    (TypeError, "add: 'x' must be a plain array, not int", lambda: ops.add([1, 2], X)),
    (TypeError, "neg: 'x' is c128; it can be", lambda: ops.neg(X.astype(complex))),
    (TypeError, "neg: 'x' cannot be passed through DLPack", lambda: ops.neg(X.astype(">f4"))),
    (TypeError, "no type like int4", lambda: ops.neg(X.astype(ml_dtypes.int4))),
    (TypeError, "neg: 'x' must be a plain array, not MaskedArray", lambda: ops.neg(np.ma.array(X))),
    (TypeError, "'y' is from test_python_calls, and .* from numpy", lambda: ops.add(X, Foreign(X))),
    (TypeError, "'lo' must be a number, not str", lambda: ops.clamp(X, "1", 2)),
    (TypeError, "'lo' must be a number, not ndarray", lambda: ops.clamp(X, X[:1], 2)),
    (TypeError, "'lo' must be a real number", lambda: ops.clamp(X, 1j, 2)),
    (TypeError, "missing 1 required positional argument: 'beta'", lambda: ops.ema(X, X)),
    (TypeError, r"out must be a tuple, \(lo, hi\)", lambda: probe.span(X, out=X)),
    (TypeError, "axis takes integers", lambda: ops.sum(X, axis=0.5)),
    (TypeError, "no tensor settles the type", lambda: ops.from_f32(X)),
    (TypeError, "either out= or shape=", lambda: ops.iota(0, dtype=int)),
    (ValueError, "'value' is 300, which u8", lambda: ops.fill(300, shape=1, dtype="u8")),
    (ValueError, "which i64 cannot hold", lambda: ops.fill(-(2**63) - 1, shape=1, dtype=int)),
    (ValueError, "'value' is unusable", lambda: ops.fill(10**400, shape=1, dtype=float)),
    (ValueError, "negative extent", lambda: probe.greet(0, shape=(-1, -1))),
    (ValueError, r"'y' has shape \(2,\), which does not", lambda: ops.add(X, X[:2])),
    (ValueError, r"'z' has shape \(3,\), and the result", lambda: ops.add(X, MATRIX, out=X)),
    (ValueError, r"overlaps 'x' \(the shapes are \(2,\)", lambda: ops.neg(X[1:], out=X[:2])),
    (ValueError, "'y' is read-only", lambda: ops.neg(X, out=FROZEN)),
    (ValueError, "'m' is read-only", lambda: ops.ema(FROZEN, X, 0.5)),
    (ValueError, "axis 2 of the shape .* does not exist", lambda: ops.sum(MATRIX, axis=2)),
    (ValueError, "at most 16 axes", lambda: ops.sum(MATRIX, axis=range(17))),
    (ValueError, "must name one axis", lambda: ops.cumsum(MATRIX)),
    (ValueError, "'y' is a list of 1, in a batch of 2", lambda: ops.add([X, X], [X])),
    (ValueError, "'m' is written, so in a batch", lambda: ops.ema(X, [FROZEN, FROZEN], 0.5)),
    (ValueError, "in list 1 of the batch", lambda: ops.ema([X, MATRIX], [FROZEN, X[:2]], 0.5)),
    (
        RuntimeError,
        "pairwise_min: it runs only on a GPU",
        lambda: ops.pairwise_min(X, X, X, 1, 1, 1),
    ),
]


@pytest.mark.parametrize(("kind", "message", "call"), REFUSALS, ids=[row[1] for row in REFUSALS])
def test_a_refusal_writes_nothing_and_keeps_nothing(kind, message, call):
    def references():
        return [sys.getrefcount(array) for array in (X, MATRIX, FROZEN)]

    before = references()
    with pytest.raises(kind, match=message):
        call()
    assert references() == before
    assert X.tolist() == [1, 2, 3] and (MATRIX == 1).all() and not FROZEN.any()


def sum_of_iota(n):
    return ops.sum(ops.iota(0, shape=n, dtype=int)).item()


def test_threads_may_call_at_once():
    sizes = range(200_000, 200_064)
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(sum_of_iota, sizes)) == [n * (n - 1) // 2 for n in sizes]


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_does_not_wait_for_its_parents_threads():
    expected = sum_of_iota(2**22)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(sum_of_iota, [2**22]).get(timeout=30) == expected
