"""The short way through autograd, for a step of eager training. Each line of Python shows in a
small call, so native/autograd.c makes it, from what the operator and its options settle here."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import torch

from .. import _native
from .._call import Call, Values, made
from .._gradient import gradient_of
from .._table import ENTRIES
from .autograd import TORCH
from .calls import autocast, suits
from .registry import TENSORS

Places = tuple[int, ...]


class Shortcut(NamedTuple):
    """The C module reads it by position. Tests are of the forms that _framework.py describes."""

    address: int
    options: Any
    shape: Any
    keepdims: bool
    apply: Callable[..., Any]
    obstacles: Values  # tests for a call that needs more than autograd
    plain_types: Values
    arrays: Places
    constants: Places  # the arrays that can have no gradient
    reasons_to_prepare: Values
    prepare: Callable[[Values], Values]
    saved: Places  # among the values, and then the results
    scalars: Places
    plan: Callable[[Values, Values], Values | None]
    order: Places  # among the saved arrays, the scalars, the gradients, and what the plan makes
    takes_none: bool  # for the gradient of an unused result
    backward: Callable[..., Values]


class Quick(torch.autograd.Function):  # type: ignore[misc]
    forward = staticmethod(_native.forward)
    backward = staticmethod(_native.backward)


# The engine's own way to `backward` takes two more Python calls.
Quick._backward_cls.apply = _native.backward


class Steps:
    """What the C module leaves to Python."""

    def __init__(self, call: Call) -> None:
        self.call, self.entry, self.gradient = call, call.entry, gradient_of(call.entry)

    def prepare(self, given: Values) -> Values:
        values = (*given, None)
        return autocast(self.call, values)[:-1] if suits(self.entry, values, ()) else given

    def plan(self, shapes: Values, needs: Values) -> Values | None:
        """None unless the backward is one plain call, or none. Its last part has the place of each
        gradient: among a None, the gradients that are given, and the backward's results."""
        plan = self.gradient.remembered_plan(self.call, shapes, needs[1:])
        call, first = plan.call, 1 + len(self.entry.outs)
        places = {fit[0]: first + at for at, fit in enumerate(plan.fits) if fit}
        address = call.address if places else None
        places |= {at: 1 + result for at, result in plan.passed_on}
        returned = (0, *[places.get(at, 0) for at in range(len(shapes))])
        options = call.type, 0, call.axes, None, call.omitted
        return (address, options, plan.made, returned) if plan.is_plain else None

    def backward(
        self, reason: Any, shapes: Values, needs: Values, kept: Values, gradients: Values
    ) -> Values:
        """With the C module's reason for declining the call, if it has tried."""
        plan = self.gradient.remembered_plan(self.call, shapes, needs[1:])
        if reason is not None and not TORCH.is_concerned(kept + gradients):
            made(plan.call.entry, reason)
        return None, *self.gradient.of(plan, kept, gradients, TENSORS)


@functools.lru_cache(1024)
def shortcut_for(address: int, options: Any, shape: Any, keepdims: bool) -> Shortcut | None:
    entry, (t, _, axes, *_) = ENTRIES[address], options or (0, 0, None, None)
    if not entry.backward or entry.updated or entry.sizing:
        return None
    steps = Steps(Call(address, t, axes, keepdims, shape))
    gradient, count = steps.gradient, len(entry.given)
    saved = (*gradient.arrays, *[count + at for at in gradient.results])
    kept = len(saved) + len(gradient.scalars)
    sources = [*range(kept), *[kept + at for at in gradient.gradients]]
    sources += [kept + len(entry.outs) + at for at in range(len(gradient.order) - len(sources))]
    return Shortcut(
        address,
        options,
        shape,
        keepdims,
        apply=super(torch.autograd.Function, Quick).apply,  # which does not ask about torch.func
        obstacles=(TORCH.is_transformed,),
        plain_types=(torch.Tensor, torch.nn.Parameter),
        arrays=tuple(entry.arrays),
        constants=tuple(at for at in gradient.constants if at in entry.arrays),
        reasons_to_prepare=(torch._C._is_any_autocast_enabled,),
        prepare=steps.prepare,
        saved=saved,
        scalars=tuple(gradient.scalars),
        plan=functools.lru_cache(256)(steps.plan),
        order=tuple(sources[at] for at in gradient.order),
        takes_none=gradient.takes_none and len(entry.outs) > 1,
        backward=steps.backward,
    )
