"""The fused operators of a transformer, as opgen, PyTorch and Liger say them."""

import functools
import math
from dataclasses import dataclass
from typing import Any

import torch
from liger_kernel.ops.cross_entropy import cross_entropy_forward
from liger_kernel.ops.fused_add_rms_norm import fused_add_rms_norm_forward
from liger_kernel.ops.layer_norm import layer_norm_forward
from liger_kernel.ops.rms_norm import rms_norm_forward
from liger_kernel.ops.rope import rope_forward
from liger_kernel.ops.softmax import _softmax_forward
from torch.nn import functional

from .cases import Call, Case, uniform
from .shapes import SIZES

ELEMENTS, EPS, DROPPED = 2**27, 1e-6, 0.1
TOKENS, HEADS = 4096, 32  # of a sequence, for RoPE


@dataclass(frozen=True)
class Fusion:
    op: str
    t: str
    length: int
    rows: int

    def __str__(self) -> str:
        return f"{self.op} {self.t}, {self.rows}x{self.length}"

    @property
    def n(self) -> int:
        return self.rows * self.length

    @property
    def bytes_moved(self) -> int:
        size = SIZES[self.t]
        each = {"add_rms_norm": 4 * size, "quantize_fp8": size + 1, "cross_entropy": size}
        of_a_row = {"quantize_fp8": 4, "cross_entropy": 12}.get(self.op, 0)
        return self.n * each.get(self.op, 2 * size) + self.rows * of_a_row

    def whole(self) -> Any:
        return uniform((self.rows, self.length), self.t, -4, 4)

    def column(self) -> Any:
        return uniform(self.length, self.t, -2, 2)


NORM_LENGTHS = (128, 576, 4096, 7168, 32_768)
CLASS_COUNTS = (128, 197, 4096, 16_384, 50_257, 131_072, 262_144)
LENGTHS = {
    **dict.fromkeys(("rms_norm", "layer_norm", "add_rms_norm", "quantize_fp8"), NORM_LENGTHS),
    **dict.fromkeys(("softmax", "cross_entropy"), CLASS_COUNTS),
    **dict.fromkeys(("rope", "dropout"), (128,)),
}
FUSIONS = [
    Fusion(op, t, length, ELEMENTS // length)
    for op, lengths in LENGTHS.items()
    for t in ("bf16", "f32")
    for length in lengths
]
FUSIONS += [Fusion("rms_norm", "bf16", 4096, 1)]


def in_f32(x: Any) -> Any:
    """Or in f64, for the reference."""
    return x if x.dtype == torch.float64 else x.float()


def rms_norm(x: Any, w: Any) -> Any:
    return functional.rms_norm(x, w.shape, w, EPS)


def layer_norm(x: Any, w: Any, b: Any) -> Any:
    return functional.layer_norm(x, w.shape, w, b, EPS)


def add_rms_norm(x: Any, residual: Any, w: Any) -> Any:
    total = x + residual
    return rms_norm(total, w), total


def quantize(x: Any) -> Any:
    scale = in_f32(x.abs().amax(-1, keepdim=True)).clamp(min=1e-10) / 448
    return (x / scale).to(torch.float8_e4m3fn), scale.squeeze(-1)


def cross_entropy(x: Any, labels: Any) -> Any:
    return functional.cross_entropy(x, labels, reduction="none")


def rope(x: Any, c: Any, s: Any) -> Any:
    a, b = x.unbind(-2)
    return torch.stack([a * c - b * s, b * c + a * s], -2)


def rope_inputs(job: Fusion) -> list[Any]:
    """And Liger's tables, which hold each angle twice."""
    angles = uniform((1, TOKENS, 1, job.length // 2), high=math.tau)
    x = job.whole().view(-1, TOKENS, HEADS, 2, job.length // 2)
    tables = [table.to(x.dtype) for table in (angles.cos(), angles.sin())]
    return [x, *tables, *(table.squeeze(2).repeat(1, 1, 2) for table in tables)]


def rope_by_liger(x: Any, _c: Any, _s: Any, c: Any, s: Any) -> Any:
    """It works in place, on queries and keys: here the halves of the batch."""
    rope_forward(*x.flatten(-2).transpose(1, 2).chunk(2), c, s)
    return x


def dropout_error(got: Any, x: Any, *_: Any) -> float:
    """Each contender drops other elements."""
    share = float((got == 0).float().mean())
    error = (got.float() * (1 - DROPPED) - x * (got != 0)).norm() / x.float().norm()
    return max(float(error), abs(share - DROPPED) * 10)


def quantize_error(got: Any, x: Any) -> float:
    """Beyond the 2.7% that rounding to fp8 costs. Contenders round ties differently."""
    q, scale = got
    lost = (q.float() * scale[:, None] - x).norm() / x.float().norm()
    return max(float(lost) - 0.027, float((scale / quantize(x)[1] - 1).abs().max()))


def fused_case(
    inputs: Call, formula: Call, opgen: Call, liger: Call | None = None, error: Call | None = None
) -> Case:
    return Case(inputs, formula, opgen, formula, None, liger=liger, allocates=True, error=error)


def fused_case_of(job: Fusion) -> Case:
    return {
        "rms_norm": fused_case(
            lambda _: [job.whole(), job.column()],
            rms_norm,
            lambda ops: ops.rms_norm,
            lambda x, w: rms_norm_forward(x, w, EPS, 0.0, "llama", None)[0],
        ),
        "layer_norm": fused_case(
            lambda _: [job.whole(), job.column(), job.column()],
            layer_norm,
            lambda ops: functools.partial(ops.layer_norm, eps=EPS),
            lambda x, w, b: layer_norm_forward(x, w, b, EPS)[0],
        ),
        "add_rms_norm": fused_case(
            lambda _: [job.whole(), job.whole(), job.column()],
            add_rms_norm,
            lambda ops: ops.add_rms_norm,
            lambda *inputs: fused_add_rms_norm_forward(*inputs, EPS, 0.0, "llama")[:2],
        ),
        "quantize_fp8": fused_case(
            lambda _: [job.whole()], quantize, lambda ops: ops.quantize_fp8, error=quantize_error
        ),
        "softmax": fused_case(
            lambda _: [job.whole()],
            lambda x: x.softmax(-1),
            lambda ops: ops.softmax,
            lambda x: _softmax_forward(x)[0],
        ),
        "cross_entropy": fused_case(
            lambda _: [job.whole(), torch.randint(job.length, (job.rows,), device="cuda")],
            cross_entropy,
            lambda ops: ops.cross_entropy,
            lambda x, k: cross_entropy_forward(x, k, None, -100, 0.0, 0.0, "none", None, False)[0],
        ),
        "rope": fused_case(
            lambda _: rope_inputs(job),
            lambda x, c, s, *_: rope(x, c, s),
            lambda ops: lambda x, c, s, *_: ops.rope(x.mT, c, s, order="K").mT,
            rope_by_liger,
        ),
        "dropout": fused_case(
            lambda _: [job.whole(), torch.tensor(1, device="cuda")],
            lambda x, _: functional.dropout(x, DROPPED),
            lambda ops: functools.partial(ops.dropout, p=DROPPED),
            error=dropout_error,
        ),
    }[job.op]
