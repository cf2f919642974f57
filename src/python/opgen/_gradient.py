"""The gradient of a Call, in any framework."""

import functools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from ._call import Call, Frame, Values, in_written_order
from ._framework import Shape
from ._table import IS_REAL, Argument, Entry, Extent
from ._transforms import WALKED, Arrays

PARTS = ("array", "result", "scalar", "gradient", "made")


class Source(NamedTuple):
    """Where a backward's argument comes from. One that it writes is `made`, for the input `at`."""

    part: str
    at: int = 0
    extent: int = Extent.NONE


def _source_of(own: Argument, forward: Entry) -> Source:
    for at, argument in enumerate(forward.written):
        if own.name in (argument.name, f"grad_{argument.name}") and argument.role != "inout":
            return Source(
                "result" if own.name == argument.name else "gradient", at, argument.extent
            )
    for at, argument in enumerate(forward.given):
        if own.name == argument.name:
            return Source("array" if own.is_array else "scalar", at, argument.extent)
    for at, argument in enumerate(forward.given):
        if own.name == f"grad_{argument.name}":
            return Source("made", at, argument.extent)
    return Source("made")


class Plan(NamedTuple):
    """All that the shapes settle, which an eager caller can keep from one step to the next."""

    call: Call
    made: Values  # a scalar, or the shape of a target
    spread: list[tuple[int, Shape]]  # the values that must gain axes, by their places
    fits: list[tuple[int, Shape | None, Shape | None] | None]  # see Gradient._fit
    passed_on: list[tuple[int, int]]  # the inputs whose gradient is that of a result
    zeros: list[Shape]  # what stands for the gradient of each result, if that is unused
    is_plain: bool = False  # the backward takes the values as they are, and its results are final


class Gradient:
    """How a GRADIENT's two operators fit together. The generator has checked that they do."""

    def __init__(self, forward: Entry) -> None:
        self.forward, backward = forward, forward.backward
        self.sources = (
            [_source_of(argument, forward) for argument in backward.given] if backward else []
        )
        self.targets = (
            [_source_of(argument, forward) for argument in backward.written] if backward else []
        )
        # A target is added to, so its old value has the gradient of its new one.
        self.passed_on = [
            (at, forward.written.index(forward.given[at]))
            for at in forward.updated
            if backward and at not in forward.updated_rows
        ]
        wanted = {target.at for target in self.targets} | {at for at, _ in self.passed_on}
        # A framework would round the gradient of such a result to fp8, and so mostly to zero.
        self.coarse = [
            argument.name
            for argument in forward.written
            if all("f8" in name for name in argument.type_names)
        ]
        self.constants = [at for at in range(len(forward.given)) if self.coarse or at not in wanted]
        self.arrays, self.results, self.scalars, self.gradients, _ = (
            [source.at for source in self.sources if source.part == part] for part in PARTS
        )
        by_part = sorted(
            range(len(self.sources)), key=lambda at: PARTS.index(self.sources[at].part)
        )
        self.order = [by_part.index(at) for at in range(len(by_part))]
        # An input gives its backward the whole's shape, so no gradient need.
        self.takes_none = bool(
            backward and backward.is_derived and any(own.is_whole for own in forward.given)
        )
        self.remembered_plan = functools.lru_cache(256)(self.plan)

    def check(self, needs_gradient: Sequence[bool]) -> None:
        for at in self.constants:
            if needs_gradient[at]:
                raise RuntimeError(
                    f"{self.forward.name}: '{self.forward.given[at].name}' requires a gradient, "
                    f"which the operator would lose, since {self._cause_of_loss()}; "
                    "if it needs none, detach it or use no_grad"
                )

    def _cause_of_loss(self) -> str:
        if self.targets and self.coarse:
            return f"that of '{self.coarse[0]}' would be rounded to fp8"
        if self.targets:
            return "its GRADIENT takes that for a constant"
        if self.forward.is_backward:
            return "it is a backward, and second derivatives are not supported"
        return (
            "its list has no GRADIENT for it (opgen's own lists have theirs only with "
            'defines={"OPGEN_GRADIENTS": 1})'
        )

    def kept(self, values: Values, results: Values) -> tuple[list[Any], list[Any]]:
        """The arrays and the scalars that the backward takes."""
        arrays = [values[at] for at in self.arrays] + [results[at] for at in self.results]
        return arrays, [values[at] for at in self.scalars]

    def of(
        self, plan: Plan, kept: Sequence[Any], gradients: Sequence[Any], arrays: Arrays
    ) -> list[Any]:
        """One for each value, or None. `kept` has the arrays, and then the scalars."""
        found: list[Any] = [None] * len(self.forward.given)
        results = self._run(plan, kept, gradients, arrays) if any(plan.fits) else ()
        for result, fit in zip(results, plan.fits, strict=False):
            if fit:
                at, summed, reshaped = fit
                own = result if summed is None else arrays.sum_to(result, summed)
                found[at] = own if reshaped is None else own.reshape(reshaped)
        for at, written in plan.passed_on:
            found[at] = gradients[written]
        return found

    def _run(
        self, plan: Plan, kept: Sequence[Any], gradients: Sequence[Any], arrays: Arrays
    ) -> Values:
        known = [*kept, *[gradients[at] for at in self.gradients], *plan.made]
        values = [known[at] for at in self.order]
        if any(value is None for value in values):
            self._make_zeros(plan, values, arrays)
        for at, shape in plan.spread:
            values[at] = values[at].reshape(shape)
        if plan.call.entry.updated:
            _make_targets(plan.call, values, gradients[self.gradients[0]], arrays)
        return arrays.apply(plan.call, (*values, None))

    def _make_zeros(self, plan: Plan, values: list[Any], arrays: Arrays) -> None:
        """In place of the gradients of unused results."""
        entry = plan.call.entry
        given = [values[at] for at in entry.arrays if values[at] is not None]
        types = [0] * len(values)
        for at in entry.arrays:
            types[at] = (
                0 if values[at] is None or at in entry.updated else arrays.type_of(values[at])
            )
        instance = _instance_for(plan.call, types)
        for at in entry.arrays:
            if values[at] is None:
                shape = plan.zeros[self.sources[at].at]
                values[at] = arrays.zeros(shape, entry.given[at].types[instance], given[0])

    def plan(self, call: Call, shapes: Sequence[Any], needs: Sequence[bool]) -> Plan:
        """For the gradients of the values that `needs` marks."""
        backward, frame = self.forward.backward, call.frame(shapes)
        assert backward
        results = in_written_order(
            self.forward, call.out_shapes(frame), [shapes[at] for at in self.forward.updated]
        )
        made, spread, has_the_shape = [], [], not backward.outs or backward.is_derived
        for at, (own, source) in enumerate(zip(backward.given, self.sources, strict=True)):
            if source.part == "made":
                made.append(
                    tuple(shapes[source.at]) if own.is_written else _scalar(own, backward, frame)
                )
            elif source.extent in WALKED or own.extent in WALKED:
                shape = (shapes if source.part == "array" else results)[source.at]
                if own.extent != source.extent and shape:
                    spread.append((at, frame.spread(source.extent, shape, own)))
                has_the_shape |= source.extent == Extent.ELEMENT and own.outer(shape) == frame.shape
        omitted, passed_on = self._omissions(frame, shapes, needs)
        axes = frame.folded if backward.folds_axes else None
        t = call.type if backward.has_open_type else 0
        whole = None if has_the_shape else frame.shape
        keeps_order = call.keeps_order or backward.has_small_arrays
        own_call = Call(backward.address, t, axes, False, whole, keeps_order, omitted)
        fits = [
            None if omitted >> at & 1 else self._fit(own, target, frame, shapes)
            for at, (own, target) in enumerate(zip(backward.written, self.targets, strict=True))
        ]
        pairs = zip(self.forward.written, results, strict=True)
        zeros = [
            (1,) * len(own.outer(shape)) + frame.inner(own)
            if self.takes_none and own.is_whole
            else shape
            for own, shape in pairs
        ]
        is_plain = not (
            spread or backward.updated or self.passed_on or whole is not None or keeps_order
        ) and all(not fit or fit[2] is None for fit in fits)
        return Plan(own_call, tuple(made), spread, fits, passed_on, zeros, is_plain)

    def _omissions(
        self, frame: Frame, shapes: Sequence[Any], needs: Sequence[bool]
    ) -> tuple[int, Any]:
        """The outputs that a derived backward need not write, and the gradients passed on."""
        assert self.forward.backward
        omitted, passed_on = 0, list(self.passed_on)
        for at, (own, target) in enumerate(
            zip(self.forward.backward.written, self.targets, strict=True)
        ):
            is_passed_on = (
                own.is_unchanged and needs[target.at] and tuple(shapes[target.at]) == frame.shape
            )
            passed_on += [(target.at, 0)] if is_passed_on else []
            omitted |= 1 << at if own.is_gradient and (is_passed_on or not needs[target.at]) else 0
        return omitted, passed_on

    def _fit(self, own: Argument, target: Source, frame: Frame, shapes: Sequence[Any]) -> Any:
        """The input whose gradient this is, and the shapes to sum it to and to give it, if any."""
        wanted = tuple(shapes[target.at])
        if own.is_gradient or own.role != "out":
            return target.at, None, None
        if own.is_folded:
            return target.at, None, wanted
        shape = frame.shape_of(own.extent, False) + frame.inner(own)
        spread = frame.spread(target.extent, wanted, own)
        summed = tuple(spread[axis] for axis in frame.axes_of(own.extent)) + frame.inner(own)
        return (
            target.at,
            None if shape in (wanted, summed) else summed,
            None if shape == wanted else wanted,
        )


def _instance_for(call: Call, types: list[int]) -> int:
    reals = [t if IS_REAL[t] else 0 for t in types]  # JAX widens the integers later
    return (call.instances(types) or call.instances(reals) or [0])[0]  # or the call says why


def _make_targets(call: Call, values: list[Any], like: Any, arrays: Arrays) -> None:
    """In place of their shapes."""
    pairs = zip(call.entry.given, values, strict=True)
    types = [
        arrays.type_of(value) if own.is_array and not own.is_written else 0 for own, value in pairs
    ]
    instance = _instance_for(call, types)
    for at in call.entry.updated:
        values[at] = arrays.zeros(values[at], call.entry.given[at].types[instance], like)


def _scalar(own: Argument, backward: Entry, frame: Frame) -> Any:
    if own.name != "n" or (own.default is not None and not frame.folded):
        return own.default
    # A backward that folds nothing can find a row's elements by `i % n` only if they come last.
    first = len(frame.shape) - len(frame.folded)
    if not backward.folds_axes and min(frame.folded, default=first) != first:
        raise ValueError(f"{backward.name}: its rows must be the last axes, not {frame.folded}")
    return math.prod(frame.shape[axis] for axis in frame.folded)


gradient_of = functools.cache(Gradient)
