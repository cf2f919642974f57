"""PyTorch, whose tensors and modes can mean more than the memory that an operator sees."""

import importlib
from typing import Any

from ._framework import Export, Framework, Shape
from ._table import type_code

REMEDY = "register the operator with torch.library.custom_op"


class Torch(Framework):
    oldest = (2, 4)
    has_streams = True

    def __init__(self, name: str) -> None:
        super().__init__(name)
        torch = self.module
        self.exchange = getattr(torch.Tensor, "__dlpack_c_exchange_api__", None)
        self.screens = ("requires_grad", torch.Tensor.is_neg)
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

    def vet_type(self, kind: Any) -> None:
        plain = self.module.Tensor.__torch_dispatch__
        if kind.__torch_dispatch__ is not plain:
            raise TypeError(
                f"is a {kind.__name__}, which has no storage that opgen can trust, since it "
                f"defines __torch_dispatch__: pass a plain tensor, or {REMEDY}"
            )

    def vet(self, array: Any) -> None:
        if self._is_recording():
            raise RuntimeError(f"is being traced, and the trace would miss this call: {REMEDY}")
        if self.forward_ad.unpack_dual(array).tangent is not None:
            raise RuntimeError("has a tangent, which the operator would lose: detach the tensor")
        if array.requires_grad and self.module.is_grad_enabled():
            raise RuntimeError(
                "requires a gradient, which the operator would lose: call it under "
                "torch.no_grad(), detach the tensor, or give it a backward as a custom op"
            )
        if array.is_neg():
            raise ValueError("has a negation pending; call resolve_neg() on it")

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
