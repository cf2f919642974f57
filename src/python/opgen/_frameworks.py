"""What differs from one array framework to the next. None is imported before its arrays appear."""

import functools
import importlib
import operator
from collections.abc import Callable
from typing import Any

from ._table import DTYPE_NAMES, TYPES

Shape = tuple[int, ...]
DLPACK_VERSION = (1, 0)


class Framework:
    """Any arrays that speak DLPack. The C module calls these members."""

    exchange: Any = None  # DLPack's C functions, which stand in for export() and stream()
    has_streams = False  # otherwise a call takes the default stream, and waits for it
    is_immutable = False
    # These run at every call, so they are best written in C.
    screens: tuple[Callable[[Any], bool], ...] = ()  # vet() gets an array of which one is true
    note_written: Callable[[list[Any]], None] | None = None

    def __init__(self, name: str) -> None:
        self.name = name
        self.module: Any = importlib.import_module(name)

    def __str__(self) -> str:
        return self.name

    def vet(self, array: Any) -> None:
        """Raises if DLPack would lose some of the array's meaning."""

    def export(self, array: Any) -> tuple[Any, int]:
        """A DLPack capsule, and the true element type if the capsule gives another."""
        try:
            return array.__dlpack__(max_version=DLPACK_VERSION), 0
        except TypeError:  # it predates versions
            return array.__dlpack__(), 0

    def stream(self, device: int) -> int:
        return 0

    def empty(self, shape: Shape, dtype: str, like: Any) -> Any:
        raise TypeError(f"opgen cannot allocate an array of {self}; pass out=")


class NumPy(Framework):
    def export(self, array: Any) -> tuple[Any, int]:
        """The types of ml_dtypes do not pass through DLPack, so they go as their bits."""
        if not array.dtype.type.__module__.startswith("ml_dtypes"):
            return self.capsule(array), 0
        return self.capsule(array.view(f"u{array.itemsize}")), type_code(array.dtype)

    def capsule(self, array: Any) -> Any:
        return super().export(array)[0]

    def empty(self, shape: Shape, dtype: str, like: Any) -> Any:
        if dtype.startswith(("bfloat", "float8")):
            return self.module.empty(shape, getattr(importlib.import_module("ml_dtypes"), dtype))
        return self.module.empty(shape, dtype)


class CuPy(NumPy):
    has_streams = True

    def capsule(self, array: Any) -> Any:
        return array.__dlpack__(stream=-1, max_version=DLPACK_VERSION)  # -1: wait for nothing

    def stream(self, device: int) -> int:
        return int(self.module.cuda.get_current_stream(device).ptr)

    def empty(self, shape: Shape, dtype: str, like: Any) -> Any:
        with like.device:
            return super().empty(shape, dtype, like)


class Torch(Framework):
    has_streams = True

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.exchange = getattr(self.module.Tensor, "__dlpack_c_exchange_api__", None)
        self.screens = (operator.attrgetter("requires_grad"), self.module.Tensor.is_neg)
        # Autograd must learn of a write, in case it has saved the tensor for a backward pass.
        self.note_written = self.module._C._increment_version

    def vet(self, array: Any) -> None:
        if array.requires_grad and self.module.is_grad_enabled():
            raise RuntimeError(
                "requires a gradient, which the operator would lose: call it under "
                "torch.no_grad(), detach the tensor, or give it a backward as a custom op"
            )
        if array.is_neg():
            raise ValueError("has a negation pending; call resolve_neg() on it")

    def export(self, array: Any) -> tuple[Any, int]:
        return self.module.utils.dlpack.to_dlpack(array.detach()), 0

    def stream(self, device: int) -> int:
        return int(self.module.cuda.current_stream(device).cuda_stream)

    def empty(self, shape: Shape, dtype: str, like: Any) -> Any:
        return like.new_empty(size=shape, dtype=getattr(self.module, dtype))


class Jax(Framework):
    """JAX does not tell its stream. A result is a new array, filled before JAX can read it."""

    is_immutable = True

    def export(self, array: Any) -> tuple[Any, int]:
        if isinstance(array, self.module.core.Tracer):
            raise TypeError("it is being traced, as by jax.jit or jax.grad")
        return super().export(array.block_until_ready())

    def empty(self, shape: Shape, dtype: str, like: Any) -> Any:
        jax = self.module
        with jax.enable_x64(True):  # or an i64 result would be given 32 bits
            return jax.numpy.zeros(shape, getattr(jax.numpy, dtype), device=like.device)


KNOWN = {"numpy": NumPy, "cupy": CuPy, "torch": Torch, "jax": Jax}


@functools.cache
def framework_named(name: str) -> Framework:
    return KNOWN.get(name, Framework)(name)


@functools.cache
def framework_of(kind: type) -> Framework | None:
    if not hasattr(kind, "__dlpack__") or hasattr(kind, "mask"):  # which DLPack would drop
        return None
    packages = [base.__module__.split(".")[0].replace("jaxlib", "jax") for base in kind.__mro__]
    return framework_named(next((name for name in packages if name in KNOWN), packages[0]))


def type_code(dtype: Any) -> int:
    """The opgen_type of a name such as "bf16", or of any framework's dtype."""
    name = getattr(dtype, "__name__", None) or str(dtype).removeprefix("torch.")
    name = {"float": "f64", "int": "i64"}.get(name, name)
    for own, common in DTYPE_NAMES.items():
        if name in (own, common):
            return TYPES.index(own)
    raise TypeError(f"opgen has no type like {name}, only {', '.join(DTYPE_NAMES)}")
