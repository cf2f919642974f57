from typing import Any, TypeAlias

_Values: TypeAlias = tuple[Any, ...]
# T or zero, n, the axes, and an array that says where to run.
_Options: TypeAlias = tuple[int, int, tuple[int, ...] | None, Any] | None

# Calls the opgen_op at `address`. `given` holds its arguments but for the `out` ones.
def run(
    address: int, given: _Values, outs: _Values, options: _Options, outs_are_new: bool, /
) -> None: ...

# The call's first array or None, whether it is a batch, and the type and shape of each `out` of
# each list in turn. It needs no device.
def describe(
    address: int, given: _Values, outs: _Values, options: _Options, keeps_axes: bool, /
) -> tuple[Any, bool, list[tuple[int, tuple[int, ...]]]]: ...

# By opgen_type: the list's name for it, and the frameworks'.
def read_types() -> tuple[tuple[str, str], ...]: ...

# For each operator of the opgen_library at `address`, the fields of an Entry of _table.py.
def read_library(address: int, /) -> tuple[_Values, ...]: ...
