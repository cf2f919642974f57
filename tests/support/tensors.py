"""PyTorch, for the tests that need it."""

import pytest

from .frameworks import require

torch = pytest.importorskip("torch")
can_trace = torch.__version__ >= "2.7"
needs_tracing = pytest.mark.skipif(not can_trace, reason="traces need PyTorch 2.7")
on_each_device = pytest.mark.parametrize(
    "device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)]
)


def usable(device):
    require("torch", device)
    return device


def tensor(values, device, dtype=torch.float64, grad=True):
    return torch.tensor(values, dtype=dtype, device=usable(device), requires_grad=grad)


def normal(device, *shape, dtype=torch.float64, grad=True):
    return torch.randn(shape, device=usable(device)).to(dtype).requires_grad_(grad)


def tensors_of(values, device):
    return [
        tensor(value, device, getattr(torch, dtype), False) if dtype else value
        for value, dtype in values
    ]


def slopes(function, *inputs):
    """Of the sum of its result."""
    return [own.tolist() for own in torch.autograd.grad(function(*inputs).sum(), inputs)]


def assert_same_with_gradients(function, reference, *inputs, tolerance=1e-10):
    """The reference computes in f64, and each error is taken against the largest value."""
    wide = [own.detach().double().requires_grad_() if own.requires_grad else own for own in inputs]
    got, expected = function(*inputs), reference(*wide)
    gradient = torch.randn_like(got, dtype=torch.float32).to(got.dtype)
    found = torch.autograd.grad(got, [own for own in inputs if own.requires_grad], gradient)
    wanted = torch.autograd.grad(
        expected, [own for own in wide if own.requires_grad], gradient.double()
    )
    for own, right in zip([got, *found], [expected, *wanted], strict=True):
        assert own.shape == right.shape
        assert (own - right).abs().max() <= tolerance * right.abs().max()
