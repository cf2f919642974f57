"""The gradient of a Call, and a batch of Calls, in any framework that has these few functions."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

from ._call import Call, Frame, Values, shapes_of
from ._framework import Shape
from ._table import IS_REAL, Argument, Entry, Extent

WALKED = (Extent.ELEMENT, Extent.ROW, Extent.COLUMN)


class Arrays(Protocol):
    def apply(self, call: Call, values: Values) -> Values:
        """Leaves the values as they are: a result that is an update is a new array."""

    def zeros(self, shape: Shape, t: int, like: Any) -> Any: ...

    def type_of(self, array: Any) -> int: ...

    def sum_to(self, array: Any, shape: Shape) -> Any:
        """Of the same rank."""

    def each_example(
        self, work: Callable[[Values], Values], values: Values, are_batched: Sequence[bool]
    ) -> Values:
        """Stacks its results."""


class Source(NamedTuple):
    """Where a backward's argument comes from, or goes to."""

    part: str  # value, result, gradient, zeros, n or default
    at: int
    extent: int = Extent.NONE


def _source_of(own: Argument, forward: Entry) -> Source:
    places = [
        ("value", "", forward.given),
        ("result", "", forward.written),
        ("gradient", "grad_", forward.written),
        ("zeros", "grad_", forward.given),
    ]
    for part, start, arguments in places:
        for at, argument in enumerate(arguments):
            if own.name == start + argument.name and not (part == "value" and argument.is_written):
                return Source(part, at, argument.extent)
    return Source("n" if own.name == "n" else "default", 0)


class Gradient:
    """How a GRADIENT's two operators fit together. The generator has checked that they do."""

    def __init__(self, forward: Entry) -> None:
        self.forward, backward = forward, forward.backward
        self.sources = [_source_of(own, forward) for own in backward.given] if backward else []
        self.targets = [_source_of(own, forward) for own in backward.written] if backward else []
        # A target is added to, so its old value has the gradient of its new one.
        self.passed_on = {
            at: forward.written.index(forward.given[at]) for at in forward.updated if backward
        }
        self.wanted = {target.at for target in self.targets} | self.passed_on.keys()
        self.kept_values = [source.at for source in self.sources if source.part == "value"]
        self.kept_results = [source.at for source in self.sources if source.part == "result"]

    def check(self, needs_gradient: Sequence[bool]) -> None:
        for at, own in enumerate(self.forward.given):
            if needs_gradient[at] and at not in self.wanted:
                cause = (
                    "its GRADIENT takes that for a constant"
                    if self.wanted
                    else "its list has no GRADIENT for it"
                )
                raise RuntimeError(
                    f"{self.forward.name}: '{own.name}' requires a gradient, which the operator "
                    f"would lose, since {cause}; if it needs none, detach it or use no_grad"
                )

    def of(
        self, call: Call, shapes: Sequence[Any], known: dict[str, Any], arrays: Arrays
    ) -> list[Any]:
        """One for each value, or None. `known` has the sequences that a Source can name."""
        backward, frame = self.forward.backward, call.frame(shapes)
        assert backward
        values = self._values(backward, frame, shapes, known, arrays)
        results = arrays.apply(self._call(call, backward, frame, values), (*values, None))
        found: list[Any] = [None] * len(shapes)
        for own, target, result in zip(backward.written, self.targets, results, strict=True):
            shape = shapes[target.at]
            if result.shape != shape and own.extent in (Extent.ELEMENT, Extent.ROW):
                result = arrays.sum_to(result, frame.spread(target.extent, shape))
            found[target.at] = result if result.shape == shape else result.reshape(shape)
        for at, result in self.passed_on.items():
            found[at] = known["gradient"][result]
        return found

    def _values(
        self,
        backward: Entry,
        frame: Frame,
        shapes: Sequence[Any],
        known: dict[str, Any],
        arrays: Arrays,
    ) -> list[Any]:
        values = []
        for own, source in zip(backward.given, self.sources, strict=True):
            value: Any = known[source.part][source.at] if source.part in known else own.default
            if source.part == "n":
                value = _length_of_trailing_rows(backward, frame)
            elif own.extent != source.extent and source.extent in WALKED:
                value = value.reshape(frame.spread(source.extent, value.shape))
            values.append(value)
        if backward.updated:
            like = next(g for g in known["gradient"] if g is not None)
            types = [
                0 if v is None or not own.is_array else arrays.type_of(v)
                for own, v in zip(backward.given, values, strict=True)
            ]
            instance = (Call(backward.address).instances(types) or [0])[0]
            for at in backward.updated:
                shape = shapes[self.sources[at].at]
                values[at] = arrays.zeros(shape, backward.given[at].types[instance], like)
        return values

    @staticmethod
    def _call(call: Call, backward: Entry, frame: Frame, values: list[Any]) -> Call:
        has_the_shape = not backward.outs or any(
            own.extent == Extent.ELEMENT and value.shape == frame.shape
            for own, value in zip(backward.given, values, strict=True)
        )
        return Call(
            backward.address,
            call.type if backward.has_open_type else 0,
            frame.folded if backward.folds_axes else None,
            True,
            None if has_the_shape else frame.shape,
            call.keeps_order,
        )


def _length_of_trailing_rows(backward: Entry, frame: Frame) -> int:
    """A backward that folds nothing can find a row's elements by `i % n` only if they come last."""
    first = len(frame.shape) - len(frame.folded)
    if not backward.folds_axes and min(frame.folded, default=first) != first:
        raise ValueError(f"{backward.name}: its rows must be the last axes, not {frame.folded}")
    length = 1
    for axis in frame.folded:
        length *= frame.shape[axis]
    return length


gradient_of = functools.cache(Gradient)


def has_real_result(entry: Entry) -> bool:
    return any(IS_REAL[t] or not t for own in entry.written for t in own.types)


def _shares_one_call(entry: Entry, are_batched: Sequence[bool]) -> bool:
    """Whether examples can be one more axis, and each still have what it would have alone."""
    given = list(zip(entry.given, are_batched, strict=False))
    return (
        not entry.counts_everything
        and all(own.extent in (Extent.ELEMENT, Extent.ROW) for own in entry.written)
        and all(
            own.extent in (Extent.ELEMENT, Extent.ROW) for own, is_batched in given if is_batched
        )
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
    for at, own in enumerate(entry.given):
        if own.extent in WALKED:
            first = count if are_batched[at] else 1
            spread[at] = values[at].reshape((first, *frame.spread(own.extent, shapes[at])))
    axes = tuple(axis + 1 for axis in frame.folded) if entry.folds_axes else None
    shape = None if call.shape is None else (count, *call.shape)
    return arrays.apply(call._replace(axes=axes, shape=shape), tuple(spread))
