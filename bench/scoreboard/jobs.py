"""The jobs of shapes.py as cases, for opgen and for PyTorch."""

import functools
from typing import Any

import torch

from .cases import DTYPES, Call, Case, add_at, histogram, uniform
from .shapes import Job, View

# The formula, and eager PyTorch's single kernel for it, which takes out=.
MAPS: dict[str, tuple[Call, Call]] = {
    "add": (torch.add, torch.add),
    "mul": (torch.mul, torch.mul),
    "max": (torch.maximum, torch.maximum),
    "less": (torch.lt, torch.lt),
    "where": (torch.where, torch.where),
    "copy": (torch.clone, lambda x, out: out.copy_(x)),
    "relu": (torch.relu, functools.partial(torch.clamp_min, min=0)),
    "gelu": (torch.nn.functional.gelu, torch.nn.functional.gelu),
}
FOLDS: dict[str, Call] = {
    "sum": torch.sum,
    "mean": torch.mean,
    "amax": torch.amax,
    "var": lambda x, dim, **out: torch.var(x, dim, correction=0, **out),
    "logsumexp": torch.logsumexp,
    "argmax": lambda x, dim, **out: torch.argmax(x, dim[0], **out),
    "cumsum": lambda x, dim, **out: torch.cumsum(x, dim[0], dtype=x.dtype, **out),
}


def random_view(view: View, t: str) -> Any:
    order = view.order or range(len(view.shape))
    *outer, inner = (view.shape[axis] for axis in order)
    low, high = (-1, 1) if DTYPES[t].is_floating_point else (0, 2 if t == "bool" else 200)
    whole = uniform((*outer, view.cut + inner * view.step), "u8" if t == "bool" else t, low, high)
    sliced = whole.view(DTYPES[t])[..., view.cut :: view.step]
    return sliced.permute([order.index(axis) for axis in range(len(order))])


def fold_by_opgen(ops: Any, job: Job) -> Call:
    fold = functools.partial(getattr(ops, job.op), axis=job.axes)
    if (job.op, job.t) == ("sum", "u8"):  # PyTorch's is signed
        return lambda x, out: fold(x, out=out.view(torch.uint64)).view(torch.int64)
    return fold


def case_of(job: Job) -> Case:
    def inputs(_: int) -> list[Any]:
        return [random_view(view, t) for view, t in zip(job.views, job.types, strict=True)]

    if job.op == "add_at":
        return add_at(job.bins)
    if job.op == "histogram":
        return histogram(job.bins, lambda n: [inputs(n)[0].abs_().mul_(0.999)])
    if job.op in MAPS:
        formula, eager = MAPS[job.op]
        return Case(inputs, formula, lambda ops: getattr(ops, job.op), eager, None)
    fold = FOLDS[job.op]
    return Case(
        inputs,
        lambda x: fold(x, job.axes),
        lambda ops: fold_by_opgen(ops, job),
        lambda x, **out: fold(x, job.axes, **out),
        None,
    )
