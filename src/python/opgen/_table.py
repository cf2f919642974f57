"""A library's dispatch table, read through the accessors of opgen.h."""

import ctypes
import enum
import functools
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Kind = enum.IntEnum("Kind", "MAP REDUCE SCAN SCATTER KERNEL")
Role = enum.IntEnum("Role", "IN OUT INOUT LOOKUP UNIFORM TARGET SCALAR POINTER CONST_POINTER")

# In the order of opgen_type, from 1, each with the name that every framework has for it.
DTYPE_NAMES = {
    "bool": "bool",
    **{f"i{bits}": f"int{bits}" for bits in (8, 16, 32, 64)},
    **{f"u{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)},
    "f16": "float16",
    "bf16": "bfloat16",
    "f32": "float32",
    "f64": "float64",
    "f8e4m3": "float8_e4m3fn",
    "f8e5m2": "float8_e5m2",
}
TYPES = ["void", *DTYPE_NAMES]
# "float" and "int" are Python's, as in NumPy, and so differ from the list's.
OTHER_NAMES = {"float": "f64", "int": "i64", "double": "f64", "half": "f16", "bool_": "bool"}


def type_code(dtype: Any) -> int:
    """The opgen_type of a name such as "bf16", or of any framework's dtype."""
    name = getattr(dtype, "__name__", None) or str(dtype).removeprefix("torch.")
    name = OTHER_NAMES.get(name, name)
    for own, common in DTYPE_NAMES.items():
        if name in (own, common):
            return TYPES.index(own)
    raise TypeError(f"opgen has no type like {name}, only {', '.join(DTYPE_NAMES)}")


@dataclass(frozen=True)
class Argument:
    name: str
    role: Role
    types: dict[int, int]  # for each T


@dataclass(frozen=True)
class Entry:
    address: int
    name: str
    doc: str
    kind: Kind
    types: list[int]
    arguments: list[Argument]

    def having(self, *roles: Role) -> list[Argument]:
        return [argument for argument in self.arguments if argument.role in roles]


@functools.cache
def _accessor(name: str, result: Any) -> Any:
    runtime = ctypes.CDLL(str(Path(__file__).with_name("lib") / "libopgen.so.0"))
    function = runtime[f"opgen_{name}"]
    function.restype = result
    return function


def _ask(name: str, address: int, *indices: int, result: Any = ctypes.c_int) -> int:
    return int(_accessor(name, result)(ctypes.c_void_p(address), *indices))


def _text(name: str, address: int, *indices: int) -> str:
    return ctypes.string_at(_ask(name, address, *indices, result=ctypes.c_void_p)).decode()


def _entry(op: int) -> Entry:
    types = [_ask("op_type", op, index) for index in range(_ask("op_type_count", op))]
    arguments = [
        Argument(
            _text("op_arg_name", op, arg),
            Role(_ask("op_arg_role", op, arg)),
            {t: _ask("op_arg_type", op, arg, t) for t in types},
        )
        for arg in range(_ask("op_arg_count", op))
    ]
    kind = Kind(_ask("op_kind", op))
    return Entry(op, _text("op_name", op), _text("op_doc", op), kind, types, arguments)


def read_table(library: int) -> list[Entry]:
    indices = range(_ask("library_op_count", library))
    return [_entry(_ask("library_op", library, at, result=ctypes.c_void_p)) for at in indices]
