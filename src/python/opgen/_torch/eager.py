"""The short way through autograd, for a step of eager training. Each microsecond of Python shows in
a small call, so all that the operator and its shapes settle is worked out once."""

import functools
from collections.abc import Callable
from operator import attrgetter, itemgetter
from typing import Any

import torch

from .._build.lazy import compile_in_background
from .._call import Call, Values, made
from .._gradient import gradient_of
from .._native import Declined, run_into_new
from .autograd import TORCH, Tensors

Picker = Callable[[Any], Any]
_shape = attrgetter("shape")


def _picker(places: list[int]) -> Picker:
    """It gives a sequence, however few they are."""
    if len(places) > 1:
        return itemgetter(*places)
    return itemgetter(slice(places[0], places[0] + 1) if places else slice(0))


class Shortcut:
    """For an operator that has a backward and updates nothing, with one choice of options."""

    def __init__(self, call: Call, options: Any, tensors: Tensors) -> None:
        entry = self.entry = call.entry
        gradient = self.gradient = gradient_of(entry)
        self.call, self.tensors = call, tensors
        self.trailing = options, call.shape, call.keepdims  # for run_into_new
        self.constants = [at for at in gradient.constants if at in entry.arrays]
        self.has_one_result = len(entry.outs) == 1
        self.arrays = _picker(entry.arrays)
        self.saved = _picker(gradient.arrays + [len(entry.given) + at for at in gradient.results])
        self.scalars, self.gradients = _picker(gradient.scalars), _picker(gradient.gradients)
        self.in_order = _picker(gradient.order)
        # From a None and the backward's results, to a gradient for the shortcut and each value.
        places = {target.at: at + 1 for at, target in enumerate(gradient.targets)}
        self.returned = _picker([0] + [places.get(at, 0) for at in range(len(entry.given))])
        self.plan_for = functools.lru_cache(256)(self._plan_for)
        self.is_new = True

    def prepare(self, given: Values) -> None:
        """The backward compiles while the forward pass goes on."""
        self.is_new, backward = False, self.entry.backward
        if backward and self.arrays(given)[0].is_cuda:
            types = [isinstance(value, torch.Tensor) and TORCH.type_of(value) for value in given]
            for at in self.call.instances(types)[:1]:
                if self.entry.types[at] in backward.types:
                    compile_in_background(backward, backward.types.index(self.entry.types[at]))

    def _plan_for(self, *shapes: Any) -> tuple[Any, ...]:
        known = dict(zip(self.entry.arrays, shapes, strict=True))
        plan = self.gradient.plan(self.call, [known.get(at) for at in range(len(self.entry.given))])
        return plan, (plan.call.type, 0, plan.call.axes, None)


class Quick(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(context: Any, way: Shortcut, *given: Any) -> Any:
        new = run_into_new(way.entry.address, given, *way.trailing)
        if type(new) is Declined:
            made(way.entry, new)
        context.save_for_backward(*way.saved(given + ((new,) if way.has_one_result else new)))
        context.known = way, way.scalars(given), *map(_shape, way.arrays(given))
        return new

    @staticmethod
    def backward(context: Any, *gradients: Any) -> Values:
        way, scalars, *shapes = context.known
        plan, options = way.plan_for(*shapes)
        kept = context.saved_tensors + scalars
        if plan.is_plain:
            values = way.in_order(kept + way.gradients(gradients) + plan.made)
            new = run_into_new(plan.call.address, values, options, None, False)
            if type(new) is not Declined:
                return way.returned((None, *new) if type(new) is tuple else (None, new))  # type: ignore[no-any-return]
            if not TORCH.is_concerned(values):
                made(plan.call.entry, new)
        return None, *way.gradient.of(plan, kept, gradients, way.tensors)


# Function.apply first asks about torch.func, which the caller has done.
apply_quickly = super(torch.autograd.Function, Quick).apply
# The engine's own way to `backward` takes two more Python calls.
Quick._backward_cls.apply = Quick.backward
