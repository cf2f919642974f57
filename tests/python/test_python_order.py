"""Small arrays and order from Python, under PyTorch and JAX."""

import inspect

import numpy as np
import pytest
from support import frameworks
from support.gradients import trained
from support.package import model, opgen, ops
from support.paths import BUILD
from support.tensors import assert_same_with_gradients, needs_tracing, normal, torch

order = opgen.load(BUILD / "liborder.so")
X = np.random.default_rng(0).normal(size=(3, 9, 2)).astype(np.float32)


def f32(device, *shape, grad=True):
    return normal(device, *shape, dtype=torch.float32, grad=grad)


def test_signatures_and_help():
    assert str(inspect.signature(ops.topk)) == "(x, count, *, out=None, axis=None, order='C')"
    assert "weight: out row f32[K]" in model.route.__doc__


@pytest.mark.parametrize("name", frameworks.each_of(*frameworks.MAKERS))
def test_outputs_are_allocated(name):
    own = frameworks.MAKERS[name]()
    x = own.put(X)
    values, positions = map(own.get, ops.topk(x, 4, axis=1))
    assert (positions == np.argsort(-X, 1)[:, :4]).all()
    assert (values == -np.sort(-X, 1)[:, :4]).all()
    assert (own.get(ops.sort(x)[0]) == np.sort(X)).all()
    assert (own.get(ops.median(x, axis=1)) == np.median(X, 1)).all()
    experts = own.get(model.route(x, 2, axis=1, keepdims=True)[1])
    assert (experts[:, 0] == positions[:, :2].swapaxes(1, 2)).all()


def test_bad_shapes_are_refused():
    for options in ({}, {"order": "K"}):
        with pytest.raises(ValueError, match="cannot keep the first 3 of 2 elements"):
            ops.topk(X, 3, **options)
        with pytest.raises(ValueError, match="cannot keep the first -1 of 2 elements"):
            ops.topk(X, -1, **options)
    with pytest.raises(ValueError, match=r"'x' has shape \(3, 2, 9\), which must end in \(2,\)"):
        model.rope(X.swapaxes(1, 2), X[0, 0], X[0, 0])
    with pytest.raises(ValueError, match="K"):
        model.route(X, 3, axis=1)


def test_a_batch():
    first, second = ops.topk([X, X[0].T], 1)[1]
    assert (first[..., 0] == X.argmax(-1)).all() and (second[:, 0] == X[0].argmax(0)).all()


def halves(x, c, s):
    a, b = x.chunk(2, -1)
    return torch.cat([a * c - b * s, b * c + a * s], -1)


def halves_by_opgen(x, c, s):
    return trained.rope(x.unflatten(-1, (2, -1)).mT, c, s, order="K").mT.view(x.shape)


def test_packed_halves_need_no_copy(device):
    x, (c, s) = f32(device, 5, 3, 16), f32(device, 2, 5, 1, 8, grad=False)
    assert_same_with_gradients(halves_by_opgen, halves, x, c, s, tolerance=1e-6)
    pairs = x.unflatten(-1, (2, -1)).mT
    y = trained.rope(pairs, c, s)
    assert y.is_contiguous()
    assert torch.autograd.grad(y.sum(), pairs)[0].stride() == pairs.stride()


def gated(x, v):
    positions = x.topk(3).indices
    best = (v * v.mean(-1, True)).gather(-1, positions)
    is_top = torch.zeros_like(x).scatter(-1, positions, 1)
    return is_top * v * best[:, 1:2] + best[:, :1] + 0 * x


def route_sigmoid(x, bias):
    chosen = x.sigmoid().gather(-1, (x.sigmoid() + bias).topk(8).indices)
    return chosen / chosen.sum(-1, True)


def mixed(x, w, scale):
    return (x - (x * w).mean(1, True)) * scale[:, None]


def gated_by_opgen(x, v):
    y, first = order.gated(x, v)
    return y + first[:, None]


# Each has opgen's function, PyTorch's, and the shapes of their inputs.
FUNCTIONS = {
    "sort": (lambda x: trained.sort(x, axis=0)[0], lambda x: x.sort(0).values, [(300, 4)]),
    "long sort": (lambda x: trained.sort(x)[0], lambda x: x.sort(stable=True).values, [(2, 6000)]),
    "topk": (lambda x: trained.topk(x, 5)[0], lambda x: x.topk(5).values, [(4, 3000)]),
    "median": (trained.median, lambda x: x.median(-1).values, [(7, 500)]),
    "route": (lambda x: trained.route(x, 8)[0], lambda x: x.topk(8).values.softmax(-1), [(9, 64)]),
    "gated": (gated_by_opgen, gated, [(6, 40), (6, 40)]),
    "mix": (lambda *given: order.mix(*given)[0], mixed, [(6, 40, 2), (40, 2), (6, 2)]),
}
each_function = pytest.mark.parametrize("name", FUNCTIONS)


@each_function
def test_gradients(device, name):
    function, reference, shapes = FUNCTIONS[name]
    inputs = [f32(device, *shape) for shape in shapes]
    assert_same_with_gradients(function, reference, *inputs, tolerance=1e-5)


def test_the_gradient_of_a_route_with_a_bias(device):
    x, bias = f32(device, 9, 64), f32(device, 64, grad=False)
    assert_same_with_gradients(
        lambda *given: trained.route_sigmoid(*given, K=8)[0], route_sigmoid, x, bias, tolerance=1e-5
    )


def test_tied_elements_share_the_gradient_of_a_rank(device):
    x = torch.tensor([[3, 1, 3, 7, torch.nan]], device=f32(device, 1).device, requires_grad=True)
    assert torch.autograd.grad(order.kth(x, 1), x)[0].tolist() == [[0.5, 0, 0.5, 0, 0]]


def test_the_gradient_within_segments(device):
    x = f32(device, 50)
    starts = torch.tensor([0, 20, 50], dtype=torch.int32, device=x.device)
    assert_same_with_gradients(
        lambda own: order.sort_segments(own, starts)[0],
        lambda own: torch.cat([part.sort().values for part in own.split([20, 30])]),
        x,
    )


@needs_tracing
@pytest.mark.filterwarnings("ignore")
@each_function
def test_traces_and_batches(device, name):
    function, reference, shapes = FUNCTIONS[name]
    traced = torch.compile(lambda *given: function(*given), backend="aot_eager", fullgraph=True)
    assert_same_with_gradients(
        traced, reference, *[f32(device, *s) for s in shapes], tolerance=1e-5
    )
    batches = [f32(device, 2, *shape) for shape in shapes]
    assert_same_with_gradients(
        torch.vmap(function), torch.vmap(reference), *batches, tolerance=1e-5
    )
    torch.compiler.reset()


@needs_tracing
@pytest.mark.filterwarnings("ignore")
def test_a_trace_with_a_changing_count(device):
    traced = torch.compile(lambda x, k: ops.topk(x, k)[1], backend="aot_eager", dynamic=True)
    x = f32(device, 3, 20, grad=False)
    for k in (2, 5, 7):
        assert traced(x, k).equal(x.topk(k).indices)


@pytest.mark.parametrize("platform", ["cpu", pytest.param("gpu", marks=pytest.mark.gpu)])
def test_jax(platform):
    jax = pytest.importorskip("jax", minversion="0.7")
    x = jax.device_put(X, frameworks.require("jax", platform).devices(platform)[0])

    def by_opgen(own):
        turned = trained.rope(own, own.ndim * jax.numpy.ones(9), jax.numpy.ones(9))
        return (trained.topk(turned, 3, axis=0)[0] ** 2).sum() + trained.route(own.T, 2)[0][0, 0]

    def by_jax(own):
        turned = own @ jax.numpy.array([[2.0, 1], [-1, 2]])
        first = jax.nn.softmax(jax.lax.top_k(own[:, 0], 2)[0])[0]
        return (jax.lax.top_k(turned.T, 3)[0] ** 2).sum() + first

    with jax.default_device(x.device), jax.default_matmul_precision("float32"):
        got, wanted = (jax.jit(jax.vmap(jax.value_and_grad(f)))(x) for f in (by_opgen, by_jax))
    for own, right in zip(got, wanted, strict=True):
        np.testing.assert_allclose(own, right, rtol=1e-5, atol=1e-5)
