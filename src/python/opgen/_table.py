"""opgen's types, and a library's dispatch table."""

import enum
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

from ._native import read_library, read_types

# As in opgen.h.
Extent = enum.IntEnum(
    "Extent", "NONE ELEMENT ROW WHOLE SINGLE UNKNOWN COLUMN FRONT SEGMENT FOLDED SORTED", start=0
)

# By opgen_type: the list's names, and those that every framework has.
TYPES, DTYPE_NAMES = zip(*read_types(), strict=True)
# "float", "int" and "complex" are Python's, as in NumPy, and so differ from the list's.
OTHER_NAMES = {
    "float": "f64",
    "int": "i64",
    "double": "f64",
    "half": "f16",
    "bool_": "bool",
    "complex": "c128",
}

IS_REAL = tuple("float" in name for name in DTYPE_NAMES)
# A framework would expect a gradient of these. Nothing is known of a void pointer's elements.
IS_INEXACT = tuple("float" in name or "complex" in name or not name for name in DTYPE_NAMES)
STRUCT = TYPES.index("struct")


def type_code(dtype: Any) -> int:
    """The opgen_type of a name such as "bf16", or of any framework's dtype."""
    name = getattr(dtype, "__name__", None) or str(dtype).removeprefix("torch.")
    name = OTHER_NAMES.get(name, name)
    for code in range(1, len(TYPES)):
        if name in (TYPES[code], DTYPE_NAMES[code]):
            return code
    raise TypeError(f"opgen has no type like {name}, only {', '.join(TYPES[1:])}")


Size = int | str  # a constant, or the name of the scalar that has it


class Argument(NamedTuple):
    name: str
    role: str
    is_written: bool
    extent: int
    default: int | float | None
    like: str | None  # the input whose shape a new one has
    is_folded: bool  # its `extent` is then that of its shape
    is_gradient: bool  # of a derived backward, and so may be None
    is_unchanged: bool  # unless it folds, it equals the gradient that is given
    inner: tuple[Size, ...]  # the extents of a small array
    types: tuple[int, ...]  # in each instance
    type_names: tuple[str, ...]

    @property
    def is_array(self) -> bool:
        return self.extent != Extent.NONE

    def outer(self, shape: Any) -> tuple[int, ...]:
        """Its tensor's shape or strides, without the axes of a small array."""
        return tuple(shape)[: max(len(shape) - len(self.inner), 0)]

    @property
    def is_whole(self) -> bool:
        return self.extent == Extent.ELEMENT and not self.is_folded and not self.like


@dataclass(eq=False)
class Entry:
    address: int
    name: str
    doc: str
    kind: str
    folds_axes: bool
    maps_rows: bool
    is_opaque: bool
    counts_everything: bool  # its body can tell how the axes that it does not fold are numbered
    widens: bool  # of the instances that fit a call, it takes the last
    offsets: int  # the argument that cuts it into segments, or -1
    first: Size | None  # so many a SORT stores
    backward_name: str | None
    arguments: list[Argument]
    types: tuple[int, ...]  # T, in each instance
    type_names: tuple[str, ...]
    named_types: tuple[int, ...]  # what `dtype` names, in each
    library: str  # the name of its module
    backward: "Entry | None" = None
    is_backward: bool = False

    def __post_init__(self) -> None:
        # For functions that torch.compile calls as it reads. It may take an integer for a variable.
        self.key = str(self.address)
        self.outs = [argument for argument in self.arguments if argument.role == "out"]
        self.compacts = any(argument.extent == Extent.FRONT for argument in self.outs)
        # That is, where it has no input array.
        self.takes_n = self.compacts or all(out.is_folded for out in self.outs)
        self.given = [
            argument for argument in self.arguments if argument.role != "out"
        ]  # to its Python function
        self.written = [argument for argument in self.arguments if argument.is_written]
        self.updated = [at for at, argument in enumerate(self.given) if argument.is_written]
        self.places = {argument.name: at for at, argument in enumerate(self.given)}
        self.has_small_arrays = any(argument.inner for argument in self.arguments)
        sizes = [self.first, *[size for argument in self.arguments for size in argument.inner]]
        self.sizing = sorted({self.places[size] for size in sizes if isinstance(size, str)})
        self.is_derived = any(argument.is_gradient for argument in self.arguments)
        self.folds_batch = any(out.is_folded and not out.like for out in self.outs)
        self.updated_rows = [at for at in self.updated if self.given[at].extent == Extent.ROW]
        self.has_real_result = any(
            IS_INEXACT[t] for argument in self.written for t in argument.types
        )
        self.has_structs = any(STRUCT in argument.types for argument in self.arguments)
        self.arrays = [at for at, argument in enumerate(self.given) if argument.is_array]
        self.real_scalars = [
            at
            for at, argument in enumerate(self.given)
            if not argument.is_array and any(IS_INEXACT[t] for t in argument.types)
        ]
        columns = [self.given[at].types for at in self.arrays]
        settled = {tuple(types[at] for types in columns) for at in range(len(self.types))}
        self.has_open_type = len(settled) < len(self.types)

    def description(self) -> list[Any]:
        """What the table says of its behaviour, which is the same in every process."""
        left_out = ("address", "doc", "backward", "is_backward")
        return [getattr(self, own.name) for own in fields(self) if own.name not in left_out]


ENTRIES: dict[int, Entry] = {}  # by address


def _with_names(types: tuple[int, ...], structs: tuple[str | None, ...]) -> tuple[Any, ...]:
    return types, tuple(struct or TYPES[t] for t, struct in zip(types, structs, strict=True))


def read_table(address: int, library: str) -> list[Entry]:
    entries = {}
    for *about, arguments, instances, structs, named in read_library(address):
        t, *columns = map(_with_names, zip(*instances, strict=True), zip(*structs, strict=True))
        typed = [Argument._make(own + types) for own, types in zip(arguments, columns, strict=True)]
        values: list[Any] = [*about, typed, *t, named or t[0], library]
        entry = entries[about[1]] = Entry(*values)
        ENTRIES[entry.address] = entry
    for entry in entries.values():
        entry.backward = entries.get(entry.backward_name)
        if entry.backward:
            entry.backward.is_backward = True
    return list(entries.values())
