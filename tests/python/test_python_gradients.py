"""Gradients under PyTorch, against finite differences and against PyTorch's own."""

import ctypes
import gc
import math
import sys

import pytest
from support.gradients import SMOOTH, call_of, trained, wanted_of
from support.package import probe
from support.tensors import (
    assert_same_with_gradients,
    needs_tracing,
    normal,
    on_each_device,
    slopes,
    tensor,
    tensors_of,
    torch,
)

F = torch.nn.functional
pytestmark = [on_each_device, pytest.mark.filterwarnings("ignore:Input #")]  # which is f32


@pytest.mark.parametrize("name", SMOOTH)
def test_every_gradient_agrees_with_finite_differences(device, name):
    values, keywords = call_of(trained, name)
    inputs, wanted = tensors_of(values, device), wanted_of(name)

    def function(*varied):
        given = [
            dict(zip(wanted, varied, strict=True)).get(at, own) for at, own in enumerate(inputs)
        ]
        results = trained[name](
            *(
                own * 1 if torch.is_tensor(own) and own.is_floating_point() else own
                for own in given
            ),
            **keywords,
        )
        return results[::2] if name == "two_ways" else results  # gradcheck trips over its integers

    has_f32 = any(dtype == "float32" for _, dtype in values) or name in ("to_f32", "embed")
    coarse = {"eps": 1e-2, "atol": 1e-3} if has_f32 else {}
    varied = [inputs[at].requires_grad_() for at in wanted]
    assert torch.autograd.gradcheck(function, varied, nondet_tol=1e-6, **coarse)


def test_a_zero_factor_gives_zero_against_an_infinity(device):
    x = tensor([-100, -80, 100] * 9, device, torch.float32)
    expected = [0, -79 * math.exp(-80), 1] * 9
    assert slopes(trained.naive_silu, x)[0] == pytest.approx(expected, rel=1e-5, abs=0)
    assert slopes(trained.steep, tensor([1], device), tensor([0], device)) == [[1], [math.inf]]
    masked = slopes(lambda z: trained.sqrt(z)[1:], tensor([0, 4], device))
    assert masked == [[0, 0.25]] and slopes(trained.norm2, tensor([0, 0], device)) == [[0, 0]]


def test_kinks(device):
    x = tensor([-1, 0, 2], device)
    assert slopes(trained.abs, x) == [[-1, 0, 1]]
    assert slopes(trained.relu, x) == [[0, 0, 1]]
    assert slopes(lambda a: trained.clamp(a, 0, 2), x) == [[0, 1, 1]]
    assert slopes(trained.max, x, tensor([0, 0, 0], device)) == [[0, 0.5, 1], [1, 0.5, 0]]
    for name in ("silu", "gelu", "softplus"):
        assert slopes(trained[name], tensor([0], device)) == [[0.5]]
    assert math.isnan(slopes(trained.exp, tensor([math.nan], device))[0][0])


def test_tied_extremes_share_the_gradient(device):
    x = tensor([[1, 3, 3, 3, 3], [-2, -1, -1, -5, -5]], device)
    assert slopes(lambda a: trained.amax(a, axis=1), x) == [[[0, *[0.25] * 4], [0, 0.5, 0.5, 0, 0]]]
    assert slopes(trained.amin, x) == [[[0] * 5, [0, 0, 0, 0.5, 0.5]]]
    assert slopes(lambda a: trained.top_or_zero(a, axis=1), x)[0][1] == [0] * 5
    assert slopes(trained.amax, tensor([-math.inf] * 2, device)) == [[0.5, 0.5]]


@pytest.mark.parametrize("n", [7, 1000, 40_001])
def test_an_extreme_of_a_formula_is_found_again(device, n):
    x, a, b = (normal(device, *shape, dtype=torch.float32) for shape in [(64, n), (n,), (n,)])
    assert_same_with_gradients(
        trained.peak, lambda x, a, b: (x * a + b * x * x).amax(1), x, a, b, tolerance=1e-5
    )


def test_products_with_zeros(device):
    x = tensor([[2, 3, 4], [2, 0, 4], [0, 3, 0]], device)
    assert slopes(lambda a: trained.prod(a, axis=1), x) == [[[12, 8, 6], [0, 8, 0], [0, 0, 0]]]


def test_conversions_and_constants(device):
    x, z = tensor([0.1, 2.7], device), tensor([-800, 800], device)
    assert slopes(trained.rounded, x) == [[3, 3]]
    assert_same_with_gradients(
        trained.helped, lambda x, z: x.sigmoid() * F.softplus(z) + x.detach() * z, x, z
    )
    assert slopes(trained.traits, x) == [[8, 8]]
    assert slopes(trained.traits, tensor([1], device, torch.float32)) == [[4]]


def test_mixed_types_compute_in_the_widest(device):
    x, d = tensor([2], device, torch.bfloat16), tensor([1 + 2**-20], device, torch.float32)
    assert slopes(trained.mixed, x, tensor([1e-300], device), d)[1] == [2 + 2**-19]
    assert slopes(trained.mixed, x, tensor([1 + 2**-40], device), d)[2] == [2]


def test_a_gradient_that_would_be_rounded_to_fp8_is_refused(device):
    with pytest.raises(RuntimeError, match="that of 'q' would be rounded to fp8"):
        trained.quantize_fp8(normal(device, 4, 128, dtype=torch.float32))


def test_a_helper_takes_the_same_branch_as_in_the_forward(device):
    assert slopes(trained.padded, tensor([0], device, torch.float32)) == [[1]]


def test_a_slope_survives_the_top_of_the_range(device):
    x = tensor([87, 88], device, torch.float32)
    assert slopes(trained.naive_softplus, x)[0] == pytest.approx([1, 1], rel=1e-5)


def test_a_row_that_the_loss_ignores_has_no_gradient(device):
    x = tensor([[-math.inf, -math.inf], [0, 0]], device)
    found = slopes(lambda a: trained.logsumexp(trained.logsumexp(a, axis=1)), x)
    assert found == [[[0, 0], [0.5, 0.5]]]


def test_a_narrow_tables_gradient_is_rounded_once(device):
    table = normal(device, 4096, dtype=torch.bfloat16)
    k = torch.randperm(4096 * 1024, device=device) % 4096
    assert slopes(lambda a: trained.take(a, k), table) == [[1024] * 4096]


def test_printf_shows_a_value_in_the_backward_too(device, capfd):
    slopes(trained.printed, tensor([3], device, torch.float32))
    ctypes.CDLL(None).fflush(None)
    assert capfd.readouterr().out == "3.000000\n" * 2


def test_deterministic_mode_refuses_atomics_on_floats(device):
    table, k = normal(device, 4), torch.tensor([0, 0], device=device)
    torch.use_deterministic_algorithms(True)
    try:
        with pytest.raises(RuntimeError, match="take_backward: it has no deterministic"):
            slopes(lambda a: trained.take(a, k), table)
        assert trained.add_at(0 * k, k, k + 1).tolist() == [2, 0]
    finally:
        torch.use_deterministic_algorithms(False)


@needs_tracing
def test_gradients_that_hold_no_values_of_their_own(device):
    x = tensor([0.5, 1], device)
    assert slopes(lambda a: trained.exp(a).sgn(), x) == [[0, 0]]
    negated = torch.autograd.grad(trained.exp(x), x, torch._neg_view(torch.ones_like(x)))[0]
    torch.testing.assert_close(negated, -x.exp())
    whole = torch.autograd.functional.jacobian(trained.exp, x, vectorize=True)
    torch.testing.assert_close(whole, x.exp().diag())


@needs_tracing
def test_the_result_of_a_collective_is_waited_for(device):
    from torch.distributed._functional_collectives import AsyncCollectiveTensor

    pending = AsyncCollectiveTensor(tensor([1, 2], device, grad=False))
    assert trained.neg(pending).tolist() == [-1, -2]


def test_a_variance_has_slopes_by_its_elements_and_by_what_a_row_shares(device):
    def expected(x, r):
        v = (x * r[:, None] + x * x.sum(1, keepdim=True)).var(1, correction=0)
        return x * (x * v[:, None]).var(1, correction=0, keepdim=True)

    x, r = normal(device, 5, 37), normal(device, 5)
    assert_same_with_gradients(lambda x, r: trained.varied(x, r)[0], expected, x, r)
    assert torch.autograd.gradcheck(trained.varied, [normal(device, 2, 3), normal(device, 2)])


def test_broadcast_inputs_get_their_own_shapes(device):
    x, z = normal(device, 4, 1, 3), normal(device, 5, 1)
    assert_same_with_gradients(trained.mul, torch.mul, x, z)
    assert_same_with_gradients(trained.mul, torch.mul, x, normal(device))
    assert_same_with_gradients(
        lambda a, b: trained.dot(a, b, axis=(0, -1)), lambda a, b: (a * b).sum((0, -1)), x, z
    )
    for shape in [(4, 1), (1, 1, 5)]:
        r = normal(device, *shape)
        assert torch.autograd.gradcheck(
            lambda *a: trained.spread(*a, axis=1), [normal(device, 4, 3, 5), r, normal(device, 3)]
        )


@pytest.mark.parametrize("name", ["sum", "mean", "var", "norm2", "logsumexp", "amax"])
@pytest.mark.parametrize("axes", [None, 0, (0, 2), (2, 1)])
@pytest.mark.parametrize("keepdims", [False, True])
def test_reductions_along_any_axes(device, name, axes, keepdims):
    own = {
        "var": lambda *a, **k: torch.var(*a, **k, correction=0),
        "norm2": lambda x, axes, **k: torch.linalg.vector_norm(x, dim=axes, **k),
    }
    reference = own.get(name) or getattr(torch, name)
    assert_same_with_gradients(
        lambda x: trained[name](x.transpose(0, 2), axis=axes, keepdims=keepdims),
        lambda x: reference(
            x.transpose(0, 2), (0, 1, 2) if axes is None else axes, keepdim=keepdims
        ),
        normal(device, 3, 4, 5),
    )


LAYERS = {
    "rms_norm": (1, lambda x, w: F.rms_norm(x, w.shape, w, 1e-6)),
    "layer_norm": (2, lambda x, w, b: F.layer_norm(x, w.shape, w, b)),
    "softmax": (0, lambda x: x.softmax(-1)),
    "gelu": (0, F.gelu),
}


@pytest.mark.parametrize("name", LAYERS)
@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float32], ids=str)
def test_layers_at_their_real_sizes(device, name, dtype):
    columns, reference = LAYERS[name]
    for n in (3, 128, 197, 576, 4096, 16_384, 50_257, 600_000):
        rows = (2**22 if device == "cuda" else 2**15) // n + 2
        inputs = [normal(device, *shape, dtype=dtype) for shape in [(rows, n), *[(n,)] * columns]]
        tolerance = 8e-3 if dtype == torch.bfloat16 else 1e-4
        assert_same_with_gradients(trained[name], reference, *inputs, tolerance=tolerance)


def test_weight_gradients_repeat_bit_for_bit(device):
    inputs = [
        normal(device, *shape, dtype=torch.float32) for shape in [(3000, 576), (576,), (576,)]
    ]
    gradient = torch.randn_like(inputs[0])
    runs = [torch.autograd.grad(trained.layer_norm(*inputs), inputs, gradient) for _ in range(4)]
    assert all(torch.equal(a, b) for own in runs[1:] for a, b in zip(own, runs[0], strict=True))


@pytest.mark.parametrize("n", [10, 1000, 50_257])
def test_cross_entropy_with_masks_and_ignored_rows(device, n):
    x = normal(device, 6, n, dtype=torch.float32, grad=False)
    x[:, 3:6], labels = -math.inf, torch.tensor([0, n - 1, -100, 7, -100, 2], device=device)
    x.requires_grad_()
    assert_same_with_gradients(
        trained.cross_entropy,
        lambda x, k: F.cross_entropy(x, k, reduction="none"),
        x,
        labels,
        tolerance=1e-5,
    )
    spoilt = x.detach().index_fill(0, labels[3:4] - 5, math.nan).requires_grad_()
    found = torch.tensor(slopes(lambda a: trained.cross_entropy(a, labels), spoilt)[0])
    assert not found[2].any() and found.isfinite().all()


def test_a_zero_gradient_stops_an_infinity_in_a_row(device):
    x, w = normal(device, 2, 64, dtype=torch.float32), torch.ones(64, device=device)
    w[11], gradient = math.inf, torch.ones(2, 64, device=device)
    gradient[:, 11] = 0
    found = torch.autograd.grad(trained.rms_norm(x, w.requires_grad_()), (x, w), gradient)
    tame = w.detach().clamp(max=1).requires_grad_()
    expected = torch.autograd.grad(F.rms_norm(x, (64,), tame, 1e-6), (x, tame), gradient)
    torch.testing.assert_close(found, expected)


def test_a_gradient_is_never_dropped(device):
    x, pairs = normal(device, 3), normal(device, 3, 2, grad=False)
    with pytest.raises(RuntimeError, match="cumprod: 'x' requires .*no GRADIENT.*OPGEN_GRADIENTS"):
        trained.cumprod(x)
    with pytest.raises(RuntimeError, match="rope: 'c' requires a gradient.*for a constant"):
        trained.rope(pairs, x.float(), x.float().detach())
    with pytest.raises(RuntimeError, match="out= would lose"):
        trained.exp(x, out=torch.empty_like(x))
    with pytest.raises(RuntimeError, match="'m' requires a gradient"):
        trained.ema(x * 1, x.detach(), 0.9)
    first = torch.autograd.grad(trained.exp(x).sum(), x, create_graph=True)[0]
    with pytest.raises(RuntimeError, match="exp_backward: 'x' requires a .*second derivatives"):
        (first + x).sum().backward()
    assert not trained.argmax(x).requires_grad


def test_an_input_that_changes_before_the_backward_is_noticed(device):
    x = normal(device, 3) * 1
    y = trained.exp(x)
    trained.neg(x.detach(), out=x.detach())
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        y.sum().backward()


def test_a_batch_has_gradients(device):
    x, z = normal(device, 3), normal(device, 2, grad=False)
    a, b = trained.exp([x, z])
    assert not b.requires_grad
    torch.testing.assert_close((b, torch.autograd.grad(a.sum(), x)[0]), (z.exp(), x.exp()))


def test_a_batch_of_scalars_alone_has_gradients(device):
    x, y = normal(device, 3), normal(device, 3, grad=False)
    results = trained.rms_norm(x, y, [1.0, 2.0])
    for eps, result in zip((1.0, 2.0), results, strict=True):
        wanted = x * (x.square().mean() + eps).rsqrt() * y
        torch.testing.assert_close(*(torch.autograd.grad(own.sum(), x) for own in (result, wanted)))


@pytest.mark.parametrize("shape", [(4,), (1, 4)], ids=["one call", "several"])
def test_a_step_leaks_no_object(device, shape):
    x, w = normal(device, 2, 4), normal(device, *shape)

    def blocks_after(steps):
        for _ in range(steps):
            torch.autograd.grad(trained.mul(trained.softmax(x), w).sum(), (x, w))
            trained.exp(x)
        gc.collect()  # which also empties the free lists
        sys._clear_type_cache()
        return sys.getallocatedblocks()

    before = blocks_after(100)
    assert blocks_after(1000) - before < 100


def test_rows_that_a_scatter_cannot_find_are_refused(device):
    y = trained.embed(normal(device, 12), torch.tensor([0, 2], device=device), shape=(4, 2), axis=0)
    with pytest.raises(ValueError, match="must be the last axes"):
        y.sum().backward()


@pytest.mark.parametrize("n", [15, 101, 301])
def test_a_backward_that_nearly_fills_shared_memory(device, n):
    inputs = [normal(device, *own, dtype=torch.bfloat16) for own in [(500, n)] * 3 + [(n,)] * 4]

    def reference(x, z, t, a, b, c, d):
        return (x * a + z * b) * (t * c).mean(-1, keepdim=True) + d

    assert_same_with_gradients(probe.crowded, reference, *inputs, tolerance=8e-3)
