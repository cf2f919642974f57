"""PyTorch, whose tensors and modes can mean more than the memory that an operator sees."""

import importlib
import warnings
from collections.abc import Callable
from typing import Any, TypeVar

from .._framework import Export, Framework, Shape
from .._table import type_code

Function = TypeVar("Function", bound=Callable[..., Any])
OLDEST_THAT_TRACES = (2, 7)  # earlier ones compile around a call, and their traces are refused


def constant(function: Function) -> Function:
    """As torch.compiler.assume_constant_result, without the seconds that its import takes."""
    function._dynamo_marked_constant = True  # type: ignore[attr-defined]
    return function


class Torch(Framework):
    oldest = (2, 4)
    has_streams = True

    def __init__(self, name: str) -> None:
        super().__init__(name)
        torch = self.module
        self.exchange = getattr(torch.Tensor, "__dlpack_c_exchange_api__", None)
        self.screens = (torch.Tensor.is_neg,)
        self.gradient_screen = ("requires_grad", torch.is_grad_enabled)
        self.can_trace = self.version >= OLDEST_THAT_TRACES
        self.is_transformed = torch._C._are_functorch_transforms_active
        self.keeps_stream = self._is_on_a_pooled_stream
        self.storage_offset = torch.Tensor.storage_offset
        self.empty_like = torch.empty_like
        modes = vars(importlib.import_module("torch.utils._python_dispatch"))
        self.forward_ad = torch.autograd.forward_ad
        duals = vars(self.forward_ad)
        self.is_jit_tracing = getattr(torch._C, "_is_tracing", bool)  # torch.jit is on its way out
        self.watchers = (
            self.is_jit_tracing,
            (modes, "_is_in_torch_dispatch_mode", False),
            (duals, "_current_level", -1),
        )
        # Autograd must learn of a write, in case it has saved the tensor for a backward pass.
        takes_lists = self.version >= (2, 5)
        self.note_written = torch._C._increment_version if takes_lists else self._note_each

    def _note_each(self, arrays: list[Any]) -> None:
        for array in arrays:
            if not array.is_inference():
                self.module._C._increment_version(array)

    def fault_of_type(self, kind: Any) -> str | None:
        if kind.__torch_dispatch__ is self.module.Tensor.__torch_dispatch__:
            return None
        return (
            f"is a {kind.__name__}, which has no storage that opgen can trust, since it "
            "defines __torch_dispatch__: pass a plain tensor"
        )

    def vet(self, array: Any) -> None:
        if self._is_recording():
            raise RuntimeError(
                "is being traced, and the trace would miss this call"
                + ("" if self.can_trace else ": that needs PyTorch 2.7")
            )
        if self.forward_ad.unpack_dual(array).tangent is not None:
            raise RuntimeError("has a tangent, which the operator would lose: detach the tensor")
        if self.wants_gradient((array,)):
            raise RuntimeError("requires a gradient, which this call would lose")
        if array.is_neg():
            raise ValueError("has a negation pending; call resolve_neg() on it")
        if array.is_conj():
            raise ValueError("has a conjugation pending; call resolve_conj() on it")

    def vet_atomics(self, name: str) -> None:
        if not self.module.are_deterministic_algorithms_enabled():
            return
        message = (
            f"{name}: it has no deterministic implementation, since it updates floats atomically, "
            "and torch.use_deterministic_algorithms(True) is set"
        )
        if not self.module.is_deterministic_algorithms_warn_only_enabled():
            raise RuntimeError(message)
        warnings.warn(message, stacklevel=2)

    def wants_gradient(self, values: tuple[Any, ...]) -> bool:
        if self.module.is_grad_enabled():
            for value in values:
                if isinstance(value, self.module.Tensor) and value.requires_grad:
                    return True
        return False

    def is_differentiated_by_func(self) -> bool:
        """Or batched. torch.func.functionalize can take only a registered operator."""
        return self.is_transformed() and not self._is_functionalized()

    def _is_functionalized(self) -> bool:
        functorch = self.module._C._functorch
        top = functorch.peek_interpreter_stack()
        return top is not None and top.key() == functorch.TransformType.Functionalize

    def must_be_seen(self, values: tuple[Any, ...]) -> bool:
        """By the dispatcher."""
        if not self.can_trace:
            return False
        for value in values:
            if isinstance(value, self.module.Tensor) and self._lacks_its_values(value):
                return True
        return self._is_recording() or self._is_functionalized()

    def _lacks_its_values(self, tensor: Any) -> bool:
        """The dispatcher works them out, or waits for them, or needs none."""
        return not self.module.nn.parameter.is_lazy(tensor) and bool(
            tensor.is_meta
            or type(tensor).__name__ == "AsyncCollectiveTensor"
            or isinstance(tensor, self.module._subclasses.FakeTensor)
            or tensor._is_zerotensor()
            or tensor.is_neg()
            or self.module._C._functorch.is_legacy_batchedtensor(tensor)
        )

    def is_concerned(self, values: tuple[Any, ...]) -> bool:
        if not self.can_trace and (self._is_recording() or self._is_functionalized()):
            return False
        return self.wants_gradient(values) or self.is_transformed() or self.must_be_seen(values)

    def _is_recording(self) -> bool:
        """Modes that only look on, such as one that counts operations, change no result."""
        core, keys = self.module._C, self.module._C._TorchDispatchModeKey
        return bool(
            self.is_jit_tracing()
            or self.module._ops._len_torch_dispatch_stack_pre_dispatch()
            or any(map(core._get_dispatch_mode, (keys.PROXY, keys.FAKE, keys.FUNCTIONAL)))
        )

    def export(self, array: Any) -> Export:
        """fp8 goes as its bits, since older versions cannot pass it."""
        to_dlpack = self.module.utils.dlpack.to_dlpack
        if array.is_floating_point() and array.itemsize == 1:
            return to_dlpack(array.view(self.module.uint8)), type_code(array.dtype), False
        return to_dlpack(array.detach()), 0, False

    def stream(self, device: int) -> int:
        return int(self.module.cuda.current_stream(device).cuda_stream)

    def _is_on_a_pooled_stream(self, device: int) -> bool:
        """Any other has its handle for an id, and that is even."""
        return bool(self.module.cuda.current_stream(device).stream_id % 2)

    def empty(self, shape: Shape, dtype: str, like: Any) -> Any:
        return like.new_empty(size=shape, dtype=getattr(self.module, dtype))

    def empty_in_order(self, shape: Shape, order: Shape, dtype: str, like: Any) -> Any:
        own = getattr(self.module, dtype)
        return self.module.empty_permuted(shape, order, dtype=own, device=like.device)

    def front_of(self, array: Any, size: int) -> Any:
        return array if size == len(array) else array[:size].clone()

    def copy_of(self, array: Any) -> Any:
        return array.new_empty_strided(array.shape, array.stride()).copy_(array)

    def detached(self, array: Any) -> Any:
        return array.detach()

    def strides_of(self, array: Any) -> Shape:
        return tuple(array.stride())
