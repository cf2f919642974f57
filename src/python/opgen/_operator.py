"""A call's options and outputs, on their way to the C module."""

import math
from collections.abc import Iterable
from typing import Any

from ._call import Call, as_integer
from ._dispatch import Options, as_returned, dispatch, is_compiling, through_framework
from ._framework import Shape
from ._frameworks import framework_of
from ._native import Declined, run, run_into_new
from ._table import TYPES, Entry, type_code

Values = tuple[Any, ...]


def _as_indices(outs: Any) -> Any:
    if isinstance(outs, list | tuple):
        return type(outs)(map(_as_indices, outs))
    framework = framework_of(outs.__class__)
    return framework.as_index(outs) if framework and framework.as_index else outs


class Operator:
    def __init__(self, entry: Entry) -> None:
        self.entry, self.address = entry, entry.address
        self.outs = entry.outs
        self.widens_integers = any(
            own != t and TYPES[own] in ("i64", "u64")
            for out in self.outs
            for t, own in zip(entry.types, out.types, strict=True)
        )
        self.has_one_out = len(self.outs) == 1

    def call(
        self,
        given: Values,
        out: Any = None,
        options: Options = None,
        keepdims: bool = False,
        shape: Shape | None = None,
        keeps_order: bool = False,
    ) -> Any:
        """Returns the `out` arrays or, if the operator has none, those that it updates."""
        outs = () if out is None else (out,) if self.has_one_out else self._several(out)
        results = None
        if keeps_order or is_compiling():
            t, _, axes, like = options or (0, 0, None, None)
            call = Call(self.address, t, axes, keepdims, shape, keeps_order)
            results = through_framework(call, (*given, like), outs)
        if results is not None:
            new = as_returned(results)
        elif outs or not self.outs:
            new = run(self.address, given, outs, options)
            new = new and dispatch(new, self.address, given, outs, options)
        else:
            new = run_into_new(self.address, given, options, shape, keepdims)
            if type(new) is Declined:
                new = dispatch(new, self.address, given, None, options, shape, keepdims)
            new = _as_indices(new) if self.widens_integers else new
        if outs:
            return out
        if self.entry.compacts:
            return as_returned(self._trimmed(*new))
        return as_returned(tuple([given[at] for at in self.entry.updated])) if new is None else new

    def call_with(
        self,
        given: Values,
        out: Any = None,
        axis: Any = None,
        keepdims: bool = False,
        dtype: Any = None,
        order: str = "C",
        **placing: Any,
    ) -> Any:
        if order not in ("C", "K"):
            raise ValueError(f'{self.entry.name}: order is "C" or "K", not {order!r}')
        keeps_order = order == "K" and out is None
        if axis is None and dtype is None and not placing:
            return self.call(given, out, None, bool(keepdims), None, keeps_order)
        shape = self._integers("shape", placing.get("shape"))
        if "shape" in placing and (shape is None) == (out is None or self.entry.takes_n):
            wanted = "shape=" if self.entry.takes_n else "either out= or shape="
            raise TypeError(f"{self.entry.name}: it has no input array, so give it {wanted}")
        if shape and min(shape) < 0:
            raise ValueError(f"{self.entry.name}: the shape {shape} has a negative extent")
        n = math.prod(shape) if shape is not None and self.entry.takes_n else 0
        t = 0 if dtype is None else type_code(dtype)
        options = (t, n, self._integers("axis", axis), placing.get("like"))
        return self.call(given, out, options, bool(keepdims), shape, keeps_order)

    def _trimmed(self, *results: Any) -> Values:
        """A SELECT's outputs, as far as the last says that they are filled."""
        *arrays, count = results
        if isinstance(count, list):
            items = [self._trimmed(*item) for item in zip(*results, strict=True)]
            return tuple([[item[at] for item in items] for at in range(len(arrays))])
        size, framework = count.item(), framework_of(count.__class__)
        assert framework
        return tuple([framework.front_of(array, size) for array in arrays])

    def _integers(self, name: str, value: Any) -> Shape | None:
        try:
            several = value if isinstance(value, Iterable) else [value]
            return None if value is None else tuple([as_integer(own) for own in several])
        except TypeError:
            raise TypeError(f"{self.entry.name}: {name} takes integers, not {value!r}") from None

    def _several(self, out: Any) -> Values:
        if not isinstance(out, tuple) or len(out) != len(self.outs):
            names = ", ".join(argument.name for argument in self.outs)
            raise TypeError(f"{self.entry.name}: out must be a tuple, ({names})")
        return out
