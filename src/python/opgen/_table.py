"""opgen's types, and a library's dispatch table."""

import enum
from typing import Any, NamedTuple

from ._native import read_library, read_types

# As in opgen.h.
Extent = enum.IntEnum("Extent", "NONE ELEMENT ROW WHOLE SINGLE UNKNOWN COLUMN", start=0)

# By opgen_type: the list's names, and those that every framework has.
TYPES, DTYPE_NAMES = zip(*read_types(), strict=True)
# "float" and "int" are Python's, as in NumPy, and so differ from the list's.
OTHER_NAMES = {"float": "f64", "int": "i64", "double": "f64", "half": "f16", "bool_": "bool"}


def type_code(dtype: Any) -> int:
    """The opgen_type of a name such as "bf16", or of any framework's dtype."""
    name = getattr(dtype, "__name__", None) or str(dtype).removeprefix("torch.")
    name = OTHER_NAMES.get(name, name)
    for code in range(1, len(TYPES)):
        if name in (TYPES[code], DTYPE_NAMES[code]):
            return code
    raise TypeError(f"opgen has no type like {name}, only {', '.join(TYPES[1:])}")


class Argument(NamedTuple):
    name: str
    role: str
    is_written: bool
    extent: int
    default: int | float | None
    types: tuple[int, ...]  # in each instance


class Entry(NamedTuple):
    address: int
    name: str
    doc: str
    kind: str
    folds_axes: bool
    maps_rows: bool
    is_opaque: bool
    arguments: list[Argument]
    types: tuple[int, ...]  # T, in each instance

    @property
    def outs(self) -> list[Argument]:
        return [argument for argument in self.arguments if argument.role == "out"]

    @property
    def given(self) -> list[Argument]:
        """The parameters of its Python function."""
        return [argument for argument in self.arguments if argument.role != "out"]


def read_table(library: int) -> list[Entry]:
    entries = []
    for *about, arguments, instances in read_library(library):
        t, *columns = zip(*instances, strict=True)
        typed = [
            Argument._make([*own, types]) for own, types in zip(arguments, columns, strict=True)
        ]
        entries.append(Entry._make([*about, typed, t]))
    return entries
