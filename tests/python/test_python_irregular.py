"""Segments, complex numbers and structs, from Python."""

import inspect

import numpy as np
import pytest
from support.compare import assert_same
from support.frameworks import eager_and_compiled, require
from support.package import opgen, probe
from support.paths import BUILD, ROOT

sparse, pic = (opgen.load(BUILD / f"lib{name}.so") for name in ("sparse", "pic"))

X, STARTS, SUMS = np.float32([1, 2, 4, 8]), np.int32([0, 3, 3, 4]), [7, 0, 8]
Z = np.complex64([1 + 2j, 3j])
VECTOR = np.dtype([(name, "f4") for name in "xyz"])


def test_a_new_output_has_a_value_for_each_segment():
    assert str(inspect.signature(sparse.sums)) == "(x, starts, *, out=None, order='C')"
    assert_same(sparse.sums(X, STARTS), SUMS)
    assert_same(sparse.sums(X, STARTS, order="K"), SUMS)
    assert sparse.sums(X, STARTS[:1]).shape == (0,)
    assert_same(sparse.returns(X, STARTS, 0.5), [3, 4, 4, 8])


def test_complex_arrays_and_scalars():
    assert_same(pic.propagate(Z, Z[:1]), Z * Z[0])
    weight = np.float32([2])
    for scale in (1j, np.complex64(1j), np.complex128(1j), 3, np.float32(3)):
        y = probe.complex_axpy(Z, weight, np.zeros_like(Z), Z[:0], scale)
        assert_same(y, np.complex64(scale) * Z.conj())
    assert_same(probe.complex_axpy(Z, weight, np.zeros_like(Z), Z[:0]), 2 * Z.conj())
    with pytest.raises(TypeError, match="'discount' must be a real number"):
        sparse.returns(X, STARTS, np.complex64(1j))


def test_help_names_the_structs():
    assert "p: inout particle (32 bytes)\n    dt: scalar f32" in pic.drift.__doc__
    assert "T is bytes_3 (3 bytes), bytes_12 (12 bytes), " in probe.turn_over.__doc__
    assert "x: in T\n    more: in u8" in probe.turn_over.__doc__


def test_structs_as_records_or_as_bytes():
    a = np.array([[(1, 2, 3)], [(4, 5, 6)]], VECTOR)
    for given in (a, a[::-1].copy()[::-1], a[..., None].view("u1")):
        b = pic.shift(given, np.float32([10, 20, 30]))
        assert (b.shape, b.dtype) == ((2, 1, 12), np.uint8)
        assert b.view(VECTOR).ravel().tolist() == [(11, 22, 33), (14, 25, 36)]
    assert pic.shift(a, a[0, 0].copy(), out=a).ravel().tolist() == [(2, 4, 6), (5, 7, 9)]
    assert probe.odd_ones(np.uint32([[0, 2, 0], [0, 1, 0]]).view("u1")).shape == (1, 12)
    with pytest.raises(TypeError, match="'by' must be the 12 bytes of a vector"):
        pic.shift(a, bytes(8))
    with pytest.raises(TypeError, match=r"it can be: vector \(u8, with a last axis of 12\)"):
        pic.shift(np.zeros((2, 16), np.uint8), bytes(12))


def test_pytorch_eagerly_and_compiled(device):
    torch = require("torch", device)
    x, starts, z = (torch.tensor(own, device=device) for own in (X, STARTS, Z))

    def work(x, starts, z):
        y = probe.complex_axpy(z, x[1:2], torch.zeros_like(z), z[:0], 1j)
        return sparse.sums(x, starts), pic.propagate(y, z)

    for function in eager_and_compiled(torch, work, fullgraph=True):
        assert [own.tolist() for own in function(x, starts, z)] == [SUMS, [5j, 9j]]
    particles = torch.arange(16.0, device=device).reshape(2, 8)
    pic.drift(particles.view(torch.uint8), 1)
    assert particles[:, 0].tolist() == [3, 19]
    with pytest.raises(ValueError, match="'mode' has a conjugation pending"):
        pic.propagate(z.conj(), z)
    with pytest.raises(RuntimeError, match="propagate.*GRADIENT"):
        pic.propagate(z.requires_grad_(), z)


@pytest.mark.gpu
def test_irregular_work_replays_in_a_graph():
    """Each call is long enough to take scratch, whose counters every replay must start afresh."""
    torch = require("torch", "gpu")
    n, cells = 2**24, 2**20
    x, charge, kept = torch.zeros(3, n, device="cuda")
    rho, count = x.new_zeros(cells), x.new_zeros((), dtype=torch.int64)
    starts = torch.tensor([0, 5, 5, n // 2, n], dtype=torch.int32, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        pic.deposit(rho.zero_(), x, charge)
        pic.above(charge, 0, out=(kept, count))
        sums = sparse.sums(charge, starts)
    for _ in range(3):
        x.random_(cells), charge.random_(-3, 4)  # whole numbers, so that sums are exact
        graph.replay()
        assert torch.equal(rho, torch.zeros_like(rho).index_add(0, x.long(), charge))
        assert torch.equal(kept[:count], charge[charge > 0])
        assert sums.tolist() == [part.sum().item() for part in charge.split(starts.diff().tolist())]


def test_jax_under_jit_and_vmap(device):
    jax = require("jax", device)
    if jax.__version_info__ < (0, 7):
        pytest.skip("this JAX cannot trace an operator")
    x, starts, z = (jax.device_put(own, jax.devices(device)[0]) for own in (X, STARTS, Z))
    both = jax.numpy.stack([x, 2 * x])
    assert jax.jit(jax.vmap(sparse.sums, (0, None)))(both, starts)[1].tolist() == [14, 0, 16]
    assert jax.vmap(lambda own: sparse.returns(own, starts, 0.5))(both)[1].tolist() == [6, 8, 8, 16]
    y = jax.jit(lambda z: probe.complex_axpy(z, x[1:2], 0 * z, z[:0], 1j))(z)
    assert y.tolist() == [2 + 1j, 3]
    with pytest.raises(RuntimeError, match="propagate.*GRADIENT"):
        jax.grad(lambda z: pic.propagate(z, z).real.sum())(z)
    with pytest.raises(TypeError, match="turn_over: it has structs"):
        jax.jit(lambda own: probe.turn_over(own, own[0, :1]))(jax.numpy.zeros((2, 12), "uint8"))


@pytest.mark.toolchain
def test_a_lazy_library_knows_its_structs(tmp_path):
    lazy = opgen.build(ROOT / "examples/particles.def", cuda=False, cache=tmp_path, lazy=True)
    assert lazy.shift(np.zeros(1, VECTOR), X[:3]).view("f4").tolist() == [[1, 2, 4]]


BY_HAND = """
REDUCE(sums, f64, (in T x, lookup i64 starts, out T y), segments(starts), combine(add))
MAP(sums_backward, f64, (lookup i64 starts, lookup T grad_y, out T grad_x),
    i64 s = -1; while (s + 1 < starts.size && starts[s + 1] <= i) s++; grad_x = grad_y[s])
GRADIENT(sums, sums_backward)
SCAN(running, f64, (in T x, lookup i64 starts, out T y), segments(starts), combine(add))
SCAN(running_backward, f64, (lookup i64 starts, in T grad_y, out T grad_x),
     segments(starts), reverse, combine(add))
GRADIENT(running, running_backward)
"""


@pytest.mark.toolchain
def test_gradients_of_segments_by_hand(tmp_path):
    torch = require("torch", "cpu")
    (tmp_path / "own.def").write_text(BY_HAND)
    own = opgen.build(tmp_path / "own.def", cuda=False, cache=tmp_path, lazy=True)
    x, starts = torch.rand(9, dtype=torch.float64, requires_grad=True), torch.tensor([1, 4, 4, 8])
    for function in (own.sums, own.running):
        assert torch.autograd.gradcheck(function, (x, starts))
