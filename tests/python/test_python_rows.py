"""ROW operators from Python."""

import inspect

import numpy as np
import pytest
from support import frameworks
from support import row_references as exact
from support.compare import assert_close, assert_same
from support.package import model, opgen, ops, probe

X = np.random.default_rng(0).normal(size=(3, 4, 5)).astype(np.float32)
WIDE = X.astype(np.float64)


def test_signatures_and_help():
    assert str(inspect.signature(ops.softmax)) == "(x, *, out=None, axis=None, order='C')"
    assert "(x, label, *, out=None, axis=None, keepdims=False, order='C')" in str(
        inspect.signature(ops.cross_entropy)
    )
    assert "label: in row i32 or i64\n    loss: out row f32 or f64" in ops.cross_entropy.__doc__


@pytest.mark.parametrize("name", frameworks.each_of(*frameworks.MAKERS))
def test_each_extent_of_output_is_allocated(name):
    own = frameworks.MAKERS[name]()
    y = ops.rms_norm(own.put(X), own.put(X[0, 0]))
    assert_close(own.get(y), exact.rms_norm(WIDE, WIDE[0, 0], 1e-6), ulps=8)
    x = X.astype("bfloat16")
    mean, _, centred = map(own.get, probe.moments(own.put(x), axis=1, keepdims=True))
    wide = x.astype(np.float64)
    assert_close(mean, wide.mean(1, keepdims=True), ulps=4, scale=1)
    assert_close(centred, (wide - wide.mean(1, keepdims=True)).sum((0, 2)), ulps=16, scale=15)


def test_axes_and_a_permuted_input():
    wanted = np.moveaxis(exact.softmax(np.moveaxis(WIDE, 0, -1)), -1, 0)
    assert_close(ops.softmax(X, axis=0), wanted, ulps=8)
    assert_close(ops.softmax(X.T), wanted.T, ulps=8)
    assert ops.softmax(X.T).flags.c_contiguous
    assert ops.cross_entropy(X, np.zeros((3, 5), "i4"), axis=1).shape == (3, 5)


def test_a_batch_and_an_output_in_place():
    first, second = ops.softmax([X, X[0, :, :2]])
    assert_close(second, exact.softmax(WIDE[0, :, :2]), ulps=8)
    x = X.copy()
    assert ops.softmax(x, out=x) is x
    assert_same(x, first)


def test_a_row_with_no_whole_input_takes_a_shape():
    table, tokens = X.reshape(12, 5), np.array([[11, 0]])
    assert_same(model.embed(table.ravel(), tokens, shape=(1, 2, 5)), table[tokens])
    with pytest.raises(ValueError, match="a value for each row has"):
        model.embed(table.ravel(), tokens, shape=(3, 3, 5))


def test_weights_of_a_wrong_length_or_type_are_refused():
    with pytest.raises(ValueError, match=r"'w' has shape \(4,\), and a value for each column"):
        ops.rms_norm(X, X[0, :, 0])
    with pytest.raises(TypeError, match="f64"):
        ops.rms_norm(X, WIDE[0, 0])


@pytest.mark.toolchain
def test_the_package_has_the_installed_list(tmp_path):
    (tmp_path / "own.def").write_text('#include "transformer.def"')
    own = opgen.build(tmp_path / "own.def", cache=tmp_path, cuda=False, lazy=True)
    x = X.astype(np.float16)
    y, total = own.add_rms_norm(x, x, X[0, 0])
    assert_same(total, 2 * x)
    assert_close(y, exact.rms_norm(2 * x.astype(np.float64), WIDE[0, 0], 1e-6), ulps=8)
