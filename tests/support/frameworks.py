"""Each array framework on each device, to and from NumPy without DLPack."""

import os

import numpy as np
import pytest

from . import binding, types

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


def require(module, device):
    if device != "cpu" and not binding.machine_has_gpu():
        pytest.skip("no GPU")
    return pytest.importorskip(module)


class NumPy:
    def put(self, values):
        return values.copy()

    def get(self, array):
        assert isinstance(array, np.ndarray)
        return array


class Torch:
    def __init__(self, device):
        self.torch, self.device = require("torch", device), device.replace("gpu", "cuda")

    def put(self, values):
        flat = self.torch.from_numpy(values.reshape(-1).view(np.uint8).copy())
        return flat.view(getattr(self.torch, values.dtype.name)).view(values.shape).to(self.device)

    def get(self, array):
        assert isinstance(array, self.torch.Tensor) and array.device.type == self.device
        dtype = next(d for d in types.NAME if f"torch.{d.name}" == str(array.dtype))
        flat = array.cpu().contiguous().view(-1).view(self.torch.uint8)
        return flat.numpy().view(dtype).reshape(array.shape)


class CuPy:
    def __init__(self):
        self.cupy = require("cupy", "gpu")

    def put(self, values):
        return self.cupy.asarray(values.view(f"u{values.itemsize}")).view(values.dtype)

    def get(self, array):
        assert isinstance(array, self.cupy.ndarray)
        return array.view(f"u{array.itemsize}").get().view(array.dtype)


class Jax:
    def __init__(self, device):
        self.jax = require("jax", device)
        self.device = self.jax.devices(device)[0]

    def put(self, values):
        home = self.jax if hasattr(self.jax, "enable_x64") else self.jax.experimental
        with home.enable_x64(True):
            return self.jax.device_put(values.copy(), self.device)

    def skip_unless_exported(self, values):
        try:
            self.put(values).__dlpack__()
        except self.jax.errors.JaxRuntimeError as error:
            pytest.skip(f"this JAX cannot export it: {error}")

    def get(self, array):
        assert isinstance(array, self.jax.Array) and array.device == self.device
        return np.asarray(array)


MAKERS = {
    "numpy": NumPy,
    "torch-cpu": lambda: Torch("cpu"),
    "jax-cpu": lambda: Jax("cpu"),
    "torch-gpu": lambda: Torch("gpu"),
    "cupy-gpu": CuPy,
    "jax-gpu": lambda: Jax("gpu"),
}


def each_of(*names):
    return [pytest.param(n, marks=[pytest.mark.gpu] * n.endswith("gpu")) for n in names]


def eager_and_compiled(torch, function, **options):
    """Only the first where PyTorch is too old to trace an operator."""
    can_trace = torch.__version__ >= "2.7"
    return [function] + [torch.compile(function, backend="aot_eager", **options)] * can_trace
