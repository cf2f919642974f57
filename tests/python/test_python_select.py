"""SELECT, and SCATTER with several targets, from Python."""

import inspect

import numpy as np
import pytest
from support.compare import assert_same
from support.frameworks import eager_and_compiled, require
from support.package import opgen, probe
from support.paths import BUILD

X = np.array([[3, -1, 4], [-1, 5, -9]], np.float32)
KEPT, PLACES = [3, 4, 5], [0, 2, 4]


def test_it_returns_the_trimmed_arrays_alone():
    assert str(inspect.signature(probe.above)) == "(x, limit, *, out=None)"
    assert [own.tolist() for own in probe.above(X, 0)] == [KEPT, PLACES]
    assert [own.tolist() for own in probe.above(X.T, 0)] == [[3, 5, 4], [0, 3, 4]]
    assert [own.shape for own in probe.above(X[:0], 0)] == [(0,), (0,)]
    assert_same(probe.nonzero(np.array([0, 7, 0, 8], np.uint8)), [7, 8])


def test_with_out_it_returns_all_as_given():
    out = np.zeros_like(X), np.full(7, -1), np.zeros((), np.int64)
    assert probe.above(X, 0, out=out) is out
    assert [own.tolist() for own in out] == [[KEPT, [0, 0, 0]], [*PLACES, -1, -1, -1, -1], 3]
    with pytest.raises(ValueError, match="'k' has room for 2 elements, and all 6 might be kept"):
        probe.above(X, 0, out=(out[0], out[1][:2], out[2]))


def test_a_batch_is_trimmed_item_by_item():
    values, places = probe.above([X, X[0]], 3)
    assert [[own.tolist() for own in each] for each in (values, places)] == [
        [[4, 5], [4]],
        [[2, 4], [2]],
    ]


def test_with_no_input_array_it_needs_a_shape():
    of, plus = np.array([4]), np.array(0)
    assert_same(probe.multiples(of, plus, shape=(2, 5)), [10, 6, 2])
    out = np.zeros(10, np.int64), np.zeros(1, np.int64)
    assert probe.multiples(of, plus, shape=10, out=out)[1] == 3
    with pytest.raises(TypeError, match="so give it shape="):
        probe.multiples(of, plus, out=out)


def test_pytorch_eagerly_and_compiled(device):
    torch = require("torch", device)
    x = torch.tensor(X, device=device)

    def into(x):
        out = torch.empty_like(x), x.new_empty(7, dtype=int), x.new_empty((), dtype=int)
        y, k, count = probe.above(x, 0.0, out=out)
        return y[0], k[:3], count

    def trimmed(x):
        return probe.above(2 * x, 0.0)[0] / 2

    for function in eager_and_compiled(torch, into, fullgraph=True):
        assert [own.tolist() for own in function(x)] == [KEPT, PLACES, 3]
    for function in eager_and_compiled(torch, trimmed):
        assert function(x).tolist() == KEPT
    with pytest.raises(RuntimeError, match="above.*GRADIENT"):
        probe.above(x.requires_grad_(), 0)


def test_pytorch_keeps_the_tail_of_an_out_and_no_more_than_a_result(device):
    torch = require("torch", device)

    def into(x, y):
        probe.nonzero(x, out=(y, x.new_empty((), dtype=int)))
        return y

    x = torch.tensor([1, 0, 2, 0], dtype=torch.uint8, device=device)
    for function in eager_and_compiled(torch, into, fullgraph=True):
        assert function(x, torch.full_like(x, 7)).tolist() == [1, 2, 7, 7]
    assert probe.nonzero(torch.cat([x, x.new_zeros(10**6)])).untyped_storage().nbytes() == 2


def test_jax_outside_a_trace(device):
    jax = require("jax", device)
    x = jax.device_put(X, jax.devices(device)[0])
    assert [own.tolist() for own in probe.above(x, 0)] == [KEPT, PLACES]
    with pytest.raises(TypeError, match="above: its results' length depends on the data"):
        jax.jit(lambda own: probe.above(own, 0))(x)


def test_a_scatter_returns_each_of_its_targets():
    wide, narrow = np.zeros(3, np.int64), np.zeros(2, np.uint8)
    returned = probe.both_up_to(wide, narrow, np.array([0, 0, 0, 2], np.int32), 5)
    assert returned[0] is wide and returned[1] is narrow
    assert (wide.tolist(), narrow.tolist()) == ([5, 0, 2], [3, 1])


def test_the_example_of_particles():
    pic = opgen.load(BUILD / "libpic.so")
    x, v = np.array([[0.25, -1, 1.5, 2], [1, 2, 3, 4]], np.float32)
    x, v, k = pic.survivors(x, v, 2)
    assert (x.tolist(), v.tolist(), k.tolist()) == ([0.25, 1.5], [1, 3], [0, 2])
    assert_same(pic.deposit(np.zeros(3, np.float32), x, v), [0.75, 1.75, 1.5])
    rho = pic.deposit_3d(np.zeros(27, np.float32), x[:1], x[1:], x[:1], v[1:], 3)
    across = np.array([0.75, 0.25, 0], np.float32)
    assert_same(rho, 3 * np.einsum("z,y,x", across, np.float32([0, 0.5, 0.5]), across).T.ravel())
