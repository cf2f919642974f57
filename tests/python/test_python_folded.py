"""Outputs and gradients that fold, and the installed norms, against PyTorch's own."""

import numpy as np
import pytest
from support.gradients import built
from support.package import opgen
from support.paths import ROOT
from support.tensors import assert_same_with_gradients, needs_tracing, normal, torch, usable

F = torch.nn.functional
ops = built(ROOT / "tests/lists/folding.def")
TOLERANCES = {torch.float32: 2e-5, torch.bfloat16: 1e-2}


def f32(device, *shape, grad=True):
    return normal(device, *shape, dtype=torch.float32, grad=grad)


def scaled(x, w):
    return x * w, (x * x * w).sum_to_size(w.shape)


def weighted(function):
    return lambda x, w: (lambda y, total: y * total)(*function(x, w))


def test_a_folded_output_has_the_shape_of_its_input():
    x, w = np.arange(24, dtype="f").reshape(2, 3, 4), np.ones((3, 1), "f")
    assert ops.scaled(x, w)[1].tolist() == (x * x).sum((0, 2))[:, None].tolist()
    top = ops.largest(-x)[1]
    assert top.shape == () and top == 23


@pytest.mark.parametrize("shape", [(70,), (5, 1, 1), (5, 1, 70), ()])
def test_gradients_go_back_through_a_folded_sum(device, shape):
    x, w = f32(device, 5, 33, 70), f32(device, *shape)
    assert_same_with_gradients(weighted(ops.scaled), weighted(scaled), x, w, tolerance=1e-4)


@needs_tracing
@pytest.mark.filterwarnings("ignore")
def test_and_through_a_trace(device):
    traced = torch.compile(weighted(ops.scaled), backend="aot_eager", fullgraph=True)
    x, w = f32(device, 6, 9), f32(device, 9)
    assert_same_with_gradients(traced, weighted(scaled), x, w, tolerance=1e-4)


def test_and_under_jax():
    jax = pytest.importorskip("jax", minversion="0.7")
    x, w = np.arange(6, dtype="f").reshape(2, 3), np.ones(3, "f")
    with jax.default_device(jax.devices("cpu")[0]):
        of_x, of_w = jax.jit(jax.grad(lambda *both: ops.scaled(*both)[1].sum(), (0, 1)))(x, w)
    assert of_x.tolist() == (2 * x).tolist() and of_w.tolist() == (x * x).sum(0).tolist()


def test_a_uniform_has_a_gradient_and_a_residual_gets_the_given_one(device):
    x, h, gain = f32(device, 40, 50), f32(device, 40, 50), f32(device)
    assert_same_with_gradients(
        ops.residual, lambda x, h, gain: x + gain * h * h, x, h, gain, tolerance=1e-4
    )
    given = torch.ones_like(x)
    (found,) = torch.autograd.grad(ops.residual(x, h, gain), x, given)
    assert found.data_ptr() == given.data_ptr()


@pytest.mark.gpu
def test_a_backward_takes_no_memory_for_a_frozen_or_a_broadcast_input():
    x, w = f32("cuda", 4096, 1024, grad=False), f32("cuda", 1024)
    y, _ = ops.scaled(x, w)
    given = torch.ones_like(y)
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    (found,) = torch.autograd.grad(y, w, given)
    assert torch.cuda.max_memory_allocated() - before < x.nbytes / 100
    torch.testing.assert_close(found, x.sum(0), rtol=1e-4, atol=1e-3)


@pytest.mark.gpu
def test_partial_sums_in_a_graph_repeat_bit_for_bit():
    x, w = f32("cuda", 50_000, 24, grad=False), f32("cuda", 24, grad=False)
    kernels = opgen.measure(ops.scaled, x, w).kernels
    assert [own.name for own in kernels] == ["map_specialized", "fold_partials"]
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        _, total = ops.scaled(x, w)
    for _ in range(3):
        x.normal_(), graph.replay()
        assert torch.equal(total, ops.scaled(x, w)[1])


# ---- norms.def. The larger shapes take clusters, and a launch for each pass.

IMAGES = [
    pytest.param(device, dtype, shape, marks=[pytest.mark.gpu] * (device == "cuda"))
    for device, dtype, shape in [
        ("cpu", torch.float32, (3, 24, 5, 7)),
        ("cuda", torch.float32, (3, 24, 5, 7)),
        ("cuda", torch.bfloat16, (5, 128, 28, 28)),
        ("cuda", torch.bfloat16, (3, 40, 128, 128)),
    ]
]
each_layout = pytest.mark.parametrize("layout", [torch.contiguous_format, torch.channels_last])


def image_and_weights(device, dtype, shape, layout):
    x = (3 + torch.randn(shape, device=usable(device))).to(dtype, memory_format=layout)
    return x.requires_grad_(), f32(device, shape[1]), f32(device, shape[1])


@each_layout
@pytest.mark.parametrize(("device", "dtype", "shape"), IMAGES)
def test_group_norm(device, dtype, shape, layout):
    def own(x, w, b):
        parts = x.unflatten(1, (4, -1)), w.view(4, -1, 1, 1), b.view(4, -1, 1, 1)
        return ops.group_norm(*parts, silu=True, axis=(2, 3, 4), order="K").flatten(1, 2)

    inputs = image_and_weights(device, dtype, shape, layout)
    assert own(*inputs).is_contiguous(memory_format=layout)
    assert_same_with_gradients(
        own, lambda x, w, b: F.silu(F.group_norm(x, 4, w, b)), *inputs, tolerance=TOLERANCES[dtype]
    )


@each_layout
@pytest.mark.parametrize(("device", "dtype", "shape"), IMAGES)
def test_batch_norm_and_its_running_statistics(device, dtype, shape, layout):
    running = [torch.rand(shape[1], device=usable(device)) for _ in range(2)]
    wanted = [own.double() for own in running]
    assert_same_with_gradients(
        lambda *given: ops.batch_norm(*given, *running, relu=True, axis=(0, 2, 3), order="K"),
        lambda x, w, b: F.batch_norm(x, *wanted, w, b, training=True).relu(),
        *image_and_weights(device, dtype, shape, layout),
        tolerance=TOLERANCES[dtype],
    )
    torch.testing.assert_close(running, [own.float() for own in wanted], rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize("shape", [(2, 9, 100), (3, 700, 1152)])
def test_modulate(device, shape):
    x, shift, scale = f32(device, *shape), *(f32(device, shape[0], 1, shape[2]) for _ in range(2))
    assert_same_with_gradients(
        ops.modulate,
        lambda x, shift, scale: F.layer_norm(x, shape[2:], eps=1e-6) * (1 + scale) + shift,
        *(x, shift, scale),
        tolerance=2e-5,
    )
