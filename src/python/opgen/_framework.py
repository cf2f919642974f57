"""What differs from one array framework to the next."""

import importlib
import re
from collections.abc import Callable
from typing import Any

from ._table import type_code

Shape = tuple[int, ...]
# A DLPack capsule, the true element type if the capsule gives another, and whether the array is
# read-only though the capsule does not say so.
Export = tuple[Any, int, bool]
# A module's globals, the name of one, and its usual value. It counts as true when it has another.
Variable = tuple[dict[str, Any], str, object]


class Framework:
    """Any arrays that speak DLPack. The C module reads these members once."""

    oldest: tuple[int, ...] = ()
    exchange: Any = None  # DLPack's C functions, which stand in for export() and stream()
    has_streams = False  # otherwise a call takes the default stream, and waits for it
    is_immutable = False
    keeps_stream: Callable[[int], bool] | None = None  # whether the current one is never destroyed
    # Gives a new result, which may be of 64-bit integers, a form that can index other arrays.
    as_index: Callable[[Any], Any] | None = None
    # These run at every call, so they are best written in C, or need no call at all.
    # vet() gets every array while a watcher is true, any for which a screen is, and complex ones.
    watchers: tuple[Callable[[], object] | Variable, ...] = ()
    screens: tuple[Callable[[Any], bool] | str, ...] = ()  # a string names an attribute
    # An attribute of arrays, and a function. Where both are true, the call needs a gradient.
    gradient_screen: tuple[str, Callable[[], bool]] | None = None
    storage_offset: Callable[[Any], int] | None = None
    note_written: Callable[[list[Any]], None] | None = None
    empty_like: Callable[[Any], Any] | None = None  # a quicker empty(), given a row-major array

    def __init__(self, name: str) -> None:
        self.name = name
        self.module: Any = importlib.import_module(name)
        spelt = self.module.__version__ if self.oldest else ""
        self.version = tuple(int(number) for number in re.findall(r"\d+", spelt)[:3])
        if self.version < self.oldest:
            oldest = ".".join(map(str, self.oldest))
            raise RuntimeError(f"is from {name} {spelt}, and opgen needs {oldest} or later")

    def __str__(self) -> str:
        return self.name

    def fault_of_type(self, kind: type) -> str | None:
        """Why arrays of this type are not plain memory."""
        return None

    def vet(self, array: Any) -> None:
        """Raises if DLPack would lose some of the array's meaning."""

    def vet_atomics(self, name: str) -> None:
        """Raises if the program has asked for deterministic results."""

    def export(self, array: Any) -> Export:
        try:
            return array.__dlpack__(max_version=(1, 0)), 0, False
        except TypeError:  # it predates versions
            return array.__dlpack__(), 0, False

    def stream(self, device: int) -> int:
        return 0

    def empty(self, shape: Shape, dtype: str, like: Any) -> Any:
        raise TypeError(f"opgen cannot allocate an array of {self}; pass out=")

    def empty_in_order(self, shape: Shape, order: Shape, dtype: str, like: Any) -> Any:
        """`order` has the axes from the outermost in memory to the innermost."""
        array = self.empty(tuple(shape[axis] for axis in order), dtype, like)
        return array.transpose([order.index(axis) for axis in range(len(order))])

    def front_of(self, array: Any, size: int) -> Any:
        """A copy, since a view would keep the unwritten rest alive, and save it."""
        return array if size == len(array) else array[:size].copy()

    def copy_of(self, array: Any) -> Any:
        """With its axes in the same order in memory."""
        return array if self.is_immutable else array.copy(order="K")

    def detached(self, array: Any) -> Any:
        return array

    def strides_of(self, array: Any) -> Shape:
        """In any unit. None at all stands for row-major."""
        return tuple(getattr(array, "strides", ()))

    def type_of(self, array: Any) -> int:
        return 0 if array is None else type_code(array.dtype)
