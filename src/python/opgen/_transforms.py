"""What a framework supplies for gradients and batches, and the rule for a batch of Calls."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from ._call import Call, Values, in_written_order, shapes_of
from ._framework import Shape
from ._table import Entry, Extent

WALKED = (Extent.ELEMENT, Extent.ROW, Extent.COLUMN, Extent.SORTED)
OF_ROWS = (Extent.ELEMENT, Extent.ROW, Extent.SORTED)


class Arrays(Protocol):
    def apply(self, call: Call, values: Values) -> Values:
        """Leaves the values as they are: a result that is an update is a new array."""

    def zeros(self, shape: Shape, t: int, like: Any) -> Any: ...

    def type_of(self, array: Any) -> int: ...

    def sum_to(self, array: Any, shape: Shape) -> Any:
        """Of the same rank."""

    def broadcast_to(self, array: Any, shape: Shape) -> Any: ...

    def each_example(
        self, work: Callable[[Values], Values], values: Values, are_batched: Sequence[bool]
    ) -> Values:
        """Stacks its results."""


def _shares_one_call(entry: Entry, are_batched: Sequence[bool]) -> bool:
    """Whether examples can be one more axis, and each still have what it would have alone."""
    given = list(zip(entry.given, are_batched, strict=False))
    return (
        not entry.counts_everything
        and all(argument.extent in OF_ROWS for argument in entry.written)
        and all(own.extent in OF_ROWS for own, is_batched in given if is_batched)
        and all(is_batched for own, is_batched in given if own.is_written)
        and any(own.extent == Extent.ELEMENT for own, is_batched in given if is_batched)
    )


def batched(call: Call, values: Values, are_batched: Sequence[bool], arrays: Arrays) -> Values:
    """The examples lie along the first axis of the batched values, and of each result."""
    entry = call.entry
    if not _shares_one_call(entry, are_batched):
        return arrays.each_example(functools.partial(arrays.apply, call), values, are_batched)
    pairs = zip(shapes_of(entry, values), are_batched, strict=False)
    shapes = [shape[1:] if is_batched else shape for shape, is_batched in pairs]
    frame, count = call.frame(shapes), values[list(are_batched).index(True)].shape[0]
    spread = list(values)
    for at, argument in enumerate(entry.given):
        if argument.extent in WALKED:
            first = count if are_batched[at] else 1
            spread[at] = values[at].reshape(
                (first, *frame.spread(argument.extent, shapes[at], argument))
            )
    likes = [
        entry.places.get(out.like or "") if not call.omitted >> at & 1 else None
        for at, out in enumerate(entry.outs)
    ]
    for at in {at for at in likes if at is not None}:  # each example folds by itself
        spread[at] = arrays.broadcast_to(spread[at], (count, *spread[at].shape[1:]))
    axes = tuple(axis + 1 for axis in frame.folded) if entry.folds_axes else None
    shape = None if call.shape is None else (count, *call.shape)
    results = arrays.apply(call._replace(axes=axes, shape=shape), tuple(spread))
    alone = in_written_order(entry, call.out_shapes(frame), [shapes[at] for at in entry.updated])
    return tuple([own.reshape((count, *shape)) for own, shape in zip(results, alone, strict=True)])
