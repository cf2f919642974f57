"""A call as a pure function, which frameworks can trace, batch and differentiate.

Its results are all that the operator writes, in order. Extents may be symbolic, so the planner
gives its rules for shapes, and they are applied here.
"""

import math
import operator
from collections.abc import Sequence
from typing import Any, NamedTuple

from ._framework import Shape
from ._frameworks import framework_of, new_array
from ._native import WANTS_GRADIENT, Declined, run, run_into_new, shape_rules
from ._table import DTYPE_NAMES, ENTRIES, TYPES, Argument, Entry, Extent, Size

Values = tuple[Any, ...]
ONE, ELEMENTS, SEGMENTS, FIRST = -1, -2, -3, -4  # as in opgen_shape_rule


class Frame(NamedTuple):
    """The shape to which a call's arrays broadcast, and the axes of it that are folded."""

    shape: Shape
    folded: tuple[int, ...]
    rules: Sequence[tuple[Shape, Shape]]
    offsets: int  # how many a ragged call has
    given: Sequence[Any]  # as shapes_of has them
    entry: Entry

    def size(self, own: Size) -> int:
        size: int = self.given[self.entry.places[own]][0] if isinstance(own, str) else own
        return size

    def inner(self, argument: Argument) -> Shape:
        return tuple(map(self.size, argument.inner))

    def axes_of(self, extent: int) -> list[int]:
        """Along which such an array moves."""
        sources = [self.folded[0] if own == FIRST else own for own in self.rules[extent][0]]
        return [source for source in sources if source >= 0]

    def shape_of(self, extent: int, keeps_axes: bool) -> Shape:
        """Of a new output, without the axes of a small array."""
        return tuple(map(self._extent_from, self.rules[extent][keeps_axes]))

    def _extent_from(self, source: int) -> int:
        if source == SEGMENTS:
            return max(self.offsets, 1) - 1
        if source == FIRST:
            first = self.entry.first
            return self.shape[self.folded[0]] if first is None else self.size(first)
        return (
            1
            if source == ONE
            else math.prod(self.shape)
            if source == ELEMENTS
            else self.shape[source]
        )

    def spread(self, extent: int, shape: Shape, argument: Argument) -> Shape:
        """An array's shape, with an extent of one for each axis of the frame that it lacks."""
        axes, outer = self.axes_of(extent), argument.outer(shape)
        if len(outer) == len(self.shape) and axes:
            return tuple(shape)
        own = dict(zip(reversed(axes), reversed(outer), strict=False))
        return *[own.get(axis, 1) for axis in range(len(self.shape))], *shape[len(outer) :]


def _broadcast(entry: Entry, shapes: list[Shape]) -> Shape:
    common = [1] * max(map(len, shapes), default=0)
    for shape in shapes:
        for axis, extent in enumerate(shape, len(common) - len(shape)):
            if common[axis] == 1:
                common[axis] = extent
            elif extent != 1 and extent != common[axis]:
                spelt = " and ".join(str(tuple(shape)) for shape in shapes)
                raise ValueError(f"{entry.name}: the shapes {spelt} do not broadcast")
    return tuple(common)


def _check_first(frame: Frame, count: int) -> None:
    """As the planner would, but before any output is made."""
    n = frame.shape[frame.folded[0]]
    if count < 0 or count > n:
        raise ValueError(f"{frame.entry.name}: it cannot keep the first {count} of {n} elements")


class Call(NamedTuple):
    """All of a call but its values: those of `Entry.given`, and then the array for `like`."""

    address: int
    type: int = 0
    axes: Shape | None = None
    keepdims: bool = False
    shape: Shape | None = None
    keeps_order: bool = False
    omitted: int = 0  # a bit for each `out` that is not wanted, and so comes back empty

    @property
    def entry(self) -> Entry:
        return ENTRIES[self.address]

    def frame(self, shapes: Sequence[Any]) -> Frame:
        entry = self.entry
        if entry.has_structs:
            raise TypeError(
                f"{entry.name}: it has structs, which tracing and order='K' cannot take"
            )
        pairs = zip(entry.given, shapes, strict=False)
        whole = [own.outer(shape) for own, shape in pairs if own.extent == Extent.ELEMENT]
        shape = _broadcast(entry, whole if self.shape is None else [*whole, self.shape])
        axes = None if self.axes is None else tuple(self.axes)
        bits, rules = shape_rules(self.address, len(shape), str(shape), axes)
        ragged = entry.offsets >= 0
        offsets = (
            math.prod(shapes[entry.given.index(entry.arguments[entry.offsets])]) if ragged else 0
        )
        frame = Frame(
            shape,
            tuple(axis for axis in range(len(shape)) if bits >> axis & 1),
            rules,
            offsets,
            shapes,
            entry,
        )
        if entry.first is not None and frame.folded:
            _check_first(frame, frame.size(entry.first))
        return frame

    def out_shapes(self, frame: Frame) -> list[Shape]:
        return [
            (0,) if self.omitted >> at & 1 else self._shape_of(out, frame)
            for at, out in enumerate(self.entry.outs)
        ]

    def _shape_of(self, out: Argument, frame: Frame) -> Shape:
        if out.like:
            at = self.entry.places[out.like]
            return self.entry.given[at].outer(frame.given[at]) + frame.inner(out)
        keeps_axes = self.keepdims and out.extent == Extent.ROW
        return frame.shape_of(out.extent, keeps_axes) + frame.inner(out)

    def instances(self, types: Sequence[int]) -> list[int]:
        """Those that take values of these types, where zero is any."""
        entry = self.entry
        return [
            at
            for at, named in enumerate(entry.named_types)
            if self.type in (0, named)
            and all(
                t in (0, argument.types[at]) or not argument.types[at]
                for argument, t in zip(entry.given, types, strict=False)
            )
        ]

    def instance(self, types: Sequence[int]) -> int:
        found = self.instances(types)
        if len(found) != 1 and not (found and self.entry.widens):
            pairs = zip(self.entry.given, types, strict=False)
            spelt = ", ".join(f"'{own.name}' is {TYPES[t]}" for own, t in pairs if t)
            fault = "several instances, so dtype= must name one" if found else "no instance"
            raise TypeError(
                f"{self.entry.name}: where {spelt or 'no array is given'}, it has {fault}"
            )
        return found[-1]

    def out_types(self, types: Sequence[int]) -> list[int]:
        instance = self.instance(types)
        return [out.types[instance] for out in self.entry.outs]

    def new_outs(self, values: Values) -> list[Any]:
        """Empty ones, in the framework of the first array."""
        arrays = arrays_of(self.entry, values)
        like, framework = _first_array(self.entry, values)
        frame = self.frame(shapes_of(self.entry, values))
        types = self.out_types([framework.type_of(value) for value in arrays])
        outs = []
        for out, shape, t in zip(self.entry.outs, self.out_shapes(frame), types, strict=True):
            steps = self._steps_of(out, shape, values, frame)
            order = tuple(sorted(range(len(shape)), key=steps.__getitem__, reverse=True))
            outs.append(framework.empty_in_order(shape, order, DTYPE_NAMES[t], like))
        return outs

    def _steps_of(self, out: Argument, shape: Shape, values: Values, frame: Frame) -> list[int]:
        """Strides for a new output's order to follow. Equal ones mean row-major."""
        like = self.entry.places[out.like] if out.like and out.is_gradient else None
        own = [] if like is None or not self.keeps_order else _dense_strides(values[like])
        if own and len(own) == len(shape):
            return own
        model, strides = self._input_to_follow(values, frame)
        rank, outer = len(frame.shape), len(out.outer(shape))
        axes = range(outer) if outer == rank else frame.axes_of(out.extent)
        steps = [0] * outer + [strides[axis] for axis in axes]
        inner = strides[rank:] if model and model.inner == out.inner else [0] * len(out.inner)
        return steps[len(steps) - outer :] + inner

    def _input_to_follow(self, values: Values, frame: Frame) -> tuple[Argument | None, list[int]]:
        """The first that broadcasts along no axis, and its strides."""
        for argument, value in zip(self.entry.given, values, strict=False):
            if (
                self.keeps_order
                and argument.extent == Extent.ELEMENT
                and argument.outer(value.shape) == frame.shape
                and _dense_strides(value)
            ):
                return argument, _dense_strides(value)
        return None, [0] * len(frame.shape)

    def run(self, values: Values, outs: Values = ()) -> Values:
        """Updates arrays in place, and returns the `out` ones alone."""
        entry, given = self.entry, values[:-1]
        n = math.prod(self.shape) if self.shape is not None and entry.takes_n else 0
        options = (self.type, n, self.axes, values[-1], self.omitted)
        if entry.outs and not outs and not self.keeps_order:
            new = made(entry, run_into_new(self.address, given, options, self.shape, self.keepdims))
            new = (new,) if len(entry.outs) == 1 else tuple(new)
            return self._with_empty_arrays(values, new) if self.omitted else new
        outs = outs or (tuple(self.new_outs(values)) if entry.outs else ())
        wanted = tuple([None if self.omitted >> at & 1 else out for at, out in enumerate(outs)])
        made(entry, run(self.address, given, wanted, options))
        return outs

    def _with_empty_arrays(self, values: Values, new: Values) -> Values:
        like, framework = _first_array(self.entry, values)
        types = self.out_types([framework.type_of(own) for own in arrays_of(self.entry, values)])
        pairs = zip(new, types, strict=True)
        return tuple([new_array((0,), t, like) if own is None else own for own, t in pairs])


def _dense_strides(array: Any) -> list[int]:
    """Their sizes, or nothing if it broadcasts."""
    framework = framework_of(array.__class__)
    strides = framework.strides_of(array) if framework else ()
    pairs = zip(strides, array.shape, strict=False)
    return [abs(own) for own in strides] if all(s != 0 or e == 1 for s, e in pairs) else []


def as_integer(value: Any) -> Any:
    """A symbolic one stays so."""
    return value if isinstance(value, int) or hasattr(value, "node") else operator.index(value)


def _first_array(entry: Entry, values: Values) -> tuple[Any, Any]:
    """And its framework."""
    like = next(own for own in (*arrays_of(entry, values), values[-1]) if own is not None)
    return like, framework_of(like.__class__)


def made(entry: Entry, outcome: Any) -> Any:
    """What the C module has returned, unless that is its reason for making no call."""
    if outcome is WANTS_GRADIENT:
        raise TypeError(
            f"{entry.name}: a tensor requires a gradient, so each other array must be a plain "
            "tensor, and each scalar a number"
        )
    if type(outcome) is Declined:
        raise outcome.pop()
    return outcome


def arrays_of(entry: Entry, values: Values) -> list[Any]:
    """With None for each scalar, and without `like`."""
    return [values[at] if argument.is_array else None for at, argument in enumerate(entry.given)]


def shapes_of(entry: Entry, values: Values) -> Values:
    """A scalar on which shapes depend has itself as its one extent, and any other has None."""
    shapes: list[Any] = [None] * len(entry.given)
    for at in entry.arrays:
        shapes[at] = values[at].shape
    for at in entry.sizing:
        shapes[at] = (as_integer(values[at]),)
    return tuple(shapes)


def in_written_order(entry: Entry, outs: Sequence[Any], updated: Sequence[Any]) -> Values:
    new, old = iter(outs), iter(updated)
    return tuple([next(new if argument.role == "out" else old) for argument in entry.written])
