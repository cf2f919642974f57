"""Calls under autograd and torch.func. What is not being traced runs directly, which is quicker."""

from collections.abc import Callable, Sequence
from typing import Any

import torch

from .._call import Call, Values, in_written_order, shapes_of
from .._framework import Shape
from .._frameworks import framework_named
from .._gradient import gradient_of
from .._table import DTYPE_NAMES
from .._transforms import Arrays, batched

TORCH: Any = framework_named("torch")


def with_copies(values: Values, places: Sequence[int]) -> Values:
    return tuple(
        [own.clone() if at in places and own is not None else own for at, own in enumerate(values)]
    )


def run_purely(call: Call, values: Values) -> Values:
    entry = call.entry
    if not entry.updated:
        return call.run(values)
    own = with_copies(values, entry.updated)
    return in_written_order(entry, call.run(own), [own[at] for at in entry.updated])


def save(context: Any, call: Call, values: Values, results: Values) -> None:
    entry = call.entry
    gradient = gradient_of(entry)
    arrays, scalars = gradient.kept(values, results)
    context.known = gradient, call, shapes_of(entry, values), scalars
    context.save_for_backward(*arrays)
    context.set_materialize_grads(not gradient.takes_none)


def differentiate(
    context: Any, needs: Sequence[bool], gradients: Values, arrays: Arrays, is_eager: bool = False
) -> list[Any]:
    """A gradient or None for each value. Only an eager call's shapes are sure to be numbers."""
    gradient, call, shapes, scalars = context.known
    gradient.check(needs)
    plan = (gradient.remembered_plan if is_eager else gradient.plan)(call, shapes, tuple(needs))
    return [*gradient.of(plan, [*context.saved_tensors, *scalars], gradients, arrays), None]


def to_the_front(values: Sequence[Any], axes: Sequence[Any]) -> tuple[Values, list[bool]]:
    pairs = list(zip(values, axes, strict=False))
    moved = tuple(value if axis is None else value.movedim(axis, 0) for value, axis in pairs)
    return moved, [axis is not None for _, axis in pairs]


def _example(batch: Any, at: int) -> Any:
    """An empty batch has one of zeros, which gives the results their shapes."""
    return batch[at] if len(batch) else batch.new_zeros(batch.shape[1:])


class Tensors:
    """The Arrays of _transforms.py. `record` applies a call so that a trace sees it."""

    def __init__(self, record: Callable[[Call, Values], Values]) -> None:
        self.record = record

    def apply(self, call: Call, values: Values) -> Values:
        if TORCH.is_differentiated_by_func():
            return tuple(Transformed.apply(Recipe(call, self), *values))
        if TORCH.must_be_seen(values):
            return self.record(call, values)
        if TORCH.wants_gradient(values):
            return tuple(Eager.apply(Recipe(call, self), *values))
        return run_purely(call, values)

    def zeros(self, shape: Shape, t: int, like: Any) -> Any:
        return like.new_zeros(shape, dtype=getattr(torch, DTYPE_NAMES[t]))

    def type_of(self, array: Any) -> int:
        return int(TORCH.type_of(array))

    def sum_to(self, array: Any, shape: Shape) -> Any:
        return array.sum_to_size(shape)

    def broadcast_to(self, array: Any, shape: Shape) -> Any:
        return array.expand(shape)

    def each_example(
        self, work: Callable[[Values], Values], values: Values, are_batched: Sequence[bool]
    ) -> Values:
        pairs = list(zip(values, are_batched, strict=True))
        count = len(values[are_batched.index(True)])
        results = [
            work(tuple(_example(value, at) if is_batched else value for value, is_batched in pairs))
            for at in range(max(count, 1))
        ]
        return tuple(torch.stack(own)[:count] for own in zip(*results, strict=True))


class Recipe:
    """No tuple, which torch.func would take apart."""

    def __init__(self, call: Call, tensors: Tensors) -> None:
        self.call, self.tensors = call, tensors


class Eager(torch.autograd.Function):  # type: ignore[misc]
    """In the older style, which costs a quarter of the one that torch.func needs."""

    @staticmethod
    def forward(context: Any, recipe: Recipe, *values: Any) -> Values:
        results = run_purely(recipe.call, values)
        context.tensors = recipe.tensors
        save(context, recipe.call, values, results)
        return results

    @staticmethod
    def backward(context: Any, *gradients: Any) -> Values:
        needs = context.needs_input_grad[1:]
        return None, *differentiate(context, needs, gradients, context.tensors, True)


class UpdatingRows(torch.autograd.Function):  # type: ignore[misc]
    """Updates each `inout row` in place, keeps what it held, and returns the `out` arrays alone."""

    @staticmethod
    def forward(context: Any, recipe: Recipe, *values: Any) -> Values:
        entry = recipe.call.entry
        before, outs = with_copies(values, entry.updated), recipe.call.run(values)
        context.tensors, context.entry = recipe.tensors, entry
        save(
            context, recipe.call, before, in_written_order(entry, outs, [None] * len(entry.updated))
        )
        return outs

    @staticmethod
    def backward(context: Any, *gradients: Any) -> Values:
        unused = [None] * len(context.entry.updated)
        return Eager.backward(context, *in_written_order(context.entry, gradients, unused))


class Transformed(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(recipe: Recipe, *values: Any) -> Values:
        return recipe.tensors.apply(recipe.call, values)

    @staticmethod
    def setup_context(context: Any, inputs: Values, output: Values) -> None:
        context.tensors = inputs[0].tensors
        save(context, inputs[0].call, inputs[1:], output)

    @staticmethod
    def backward(context: Any, *gradients: Any) -> Values:
        needs = context.needs_input_grad[1:]
        return None, *differentiate(context, needs, gradients, context.tensors)

    @staticmethod
    def vmap(_: Any, axes: Values, recipe: Recipe, *values: Any) -> tuple[Values, Values]:
        results = batched(recipe.call, *to_the_front(values, axes[1:]), recipe.tensors)
        return results, (0,) * len(results)
