"""Each operator as opgen has it, and as a PyTorch user would write it."""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch.nn import functional

Call = Callable[..., Any]
GROUPS = 32


class Operator(NamedTuple):
    opgen: Call  # takes the library first
    pytorch: Call


def halves(x: Any) -> Any:
    return x.chunk(2, -1)


def rope(x: Any, cos: Any, sin: Any) -> Any:
    a, b = (own.float() for own in x.unbind(-2))
    return torch.stack([a * cos - b * sin, b * cos + a * sin], -2).to(x.dtype)


def add_rms_norm(x: Any, residual: Any, w: Any) -> Any:
    total = x + residual
    return functional.rms_norm(total, w.shape, w, 1e-6), total


def quantize_fp8(x: Any) -> Any:
    scale = x.abs().amax(-1, keepdim=True).float().clamp_min(1e-10) / 448
    return (x / scale).to(torch.float8_e4m3fn), scale[..., 0]


def group_norm_by_opgen(ops: Any, x: Any, w: Any, b: Any) -> Any:
    weights = (own.view(GROUPS, -1, 1, 1) for own in (w, b))
    grouped = x.unflatten(1, (GROUPS, -1))
    return ops.group_norm(grouped, *weights, silu=True, axis=(2, 3, 4), order="K").flatten(1, 2)


def batch_norm_by_opgen(ops: Any, x: Any, w: Any, b: Any, mean: Any, var: Any) -> Any:
    return ops.batch_norm(x, w, b, mean, var, relu=True, axis=(0, 2, 3), order="K")


def batch_norm(x: Any, w: Any, b: Any, mean: Any, var: Any) -> Any:
    return functional.batch_norm(x, mean, var, w, b, training=True).relu()


def modulate(x: Any, shift: Any, scale: Any) -> Any:
    return functional.layer_norm(x, x.shape[-1:], eps=1e-6) * (1 + scale) + shift


def along(name: str, axis: Any, pytorch: Call) -> Operator:
    return Operator(lambda ops, x: ops[name](x, axis=axis), lambda x: pytorch(x, axis))


def plain(name: str, pytorch: Call, **keywords: Any) -> Operator:
    return Operator(lambda ops, *inputs: ops[name](*inputs, **keywords), pytorch)


OPERATORS = {
    "bias": plain("add", torch.add),
    "bias + GELU": plain("bias_gelu", lambda x, b: functional.gelu(x + b)),
    "SiLU": plain("silu", functional.silu),
    "SwiGLU": plain("swiglu", lambda gate, up: functional.silu(gate) * up),
    "SwiGLU of halves": Operator(
        lambda ops, x: ops.swiglu(*halves(x)),
        lambda x: functional.silu(halves(x)[0]) * halves(x)[1],
    ),
    "gated residual": plain("gated_residual", lambda x, gate, h: x + gate * h),
    "scale + ReLU": plain("scale_relu", lambda x, w, b: (x * w + b).relu(), order="K"),
    "sum of columns": along("sum", 0, torch.sum),
    "amax of rows": along("amax", -1, torch.amax),
    "argmax": along("argmax", -1, torch.argmax),
    "mean of each image": along("mean", (2, 3), torch.mean),
    "mean over tokens": along("mean", 1, torch.mean),
    "norm of all": along("norm2", (0, 1), lambda x, _: torch.linalg.vector_norm(x)),
    "cumsum of rows": along("cumsum", -1, torch.cumsum),
    "cumsum over tokens": along("cumsum", 1, torch.cumsum),
    "softmax": along("softmax", -1, torch.softmax),
    "softmax with a plain exp": along("plain_softmax", -1, torch.softmax),
    "softmax of channels": along("softmax", 1, torch.softmax),
    "log_softmax": along("log_softmax", -1, torch.log_softmax),
    "unit length": plain("unit_length", lambda x: functional.normalize(x, dim=-1)),
    "cross entropy": plain(
        "cross_entropy", lambda x, k: functional.cross_entropy(x.float(), k, reduction="none")
    ),
    "rms_norm": plain("rms_norm", lambda x, w: functional.rms_norm(x, w.shape, w, 1e-6)),
    "add + rms_norm": plain("add_rms_norm", add_rms_norm),
    "layer_norm": plain("layer_norm", lambda x, w, b: functional.layer_norm(x, w.shape, w, b)),
    "RoPE": Operator(lambda ops, x, c, s: ops.rope(x.mT, c, s, order="K").mT, rope),
    "quantise to fp8": plain("quantize_fp8", quantize_fp8),
    "GroupNorm + SiLU": Operator(
        group_norm_by_opgen, lambda x, w, b: functional.silu(functional.group_norm(x, GROUPS, w, b))
    ),
    "BatchNorm + ReLU": Operator(batch_norm_by_opgen, batch_norm),
    "AdaLN": plain("modulate", modulate),
}
