"""cub.cu, as functions of tensors."""

import ctypes
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

NOT_SUPPORTED = 801  # a cudaError_t


class Call(ctypes.Structure):
    _fields_ = (
        ("storage", ctypes.c_void_p),
        ("bytes", ctypes.c_size_t),
        *((name, ctypes.c_void_p) for name in ("x", "y", "positions", "k")),
        *((name, ctypes.c_int) for name in ("rows", "n", "count", "is_bf16")),
        ("stream", ctypes.c_void_p),
    )


def prepared(library: Path, like: Any, count: int | None) -> Callable[[Any], Any] | None:
    """The top `count` of such arrays, or else their sort. None if CUB is not compiled for them."""
    function = ctypes.CDLL(str(library))["top" if count else "sort"]
    rows, n = like.shape
    positions = torch.arange(0 if count else n, dtype=torch.int32, device="cuda").repeat(rows)
    call = Call(positions=positions.data_ptr(), rows=rows, n=n, count=count or 0)
    call.is_bf16 = like.dtype == torch.bfloat16
    if function(ctypes.byref(call)) == NOT_SUPPORTED:
        return None
    storage = torch.empty(call.bytes, dtype=torch.uint8, device="cuda")

    def run(x: Any) -> Any:
        y, k = x.new_empty((rows, count or n)), positions.new_empty((rows, count or n))
        call.storage, call.x, call.y, call.k = (own.data_ptr() for own in (storage, x, y, k))
        call.stream = torch.cuda.current_stream().cuda_stream
        if status := function(ctypes.byref(call)):
            raise RuntimeError(f"CUB has failed with the error {status}")
        return y, k

    return run
