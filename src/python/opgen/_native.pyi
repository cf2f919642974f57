from typing import Any, TypeAlias

_Values: TypeAlias = tuple[Any, ...]
# T or zero, n, the axes, and an array that says where to run.
_Options: TypeAlias = tuple[int, int, tuple[int, ...] | None, Any] | None

# Calls the opgen_op at `address`. `given` holds its arguments but for the `out` ones.
def run(
    address: int, given: _Values, outs: _Values, options: _Options, outs_are_new: bool, /
) -> None: ...

# The call's first array or None, whether it is a batch, and T and the result's shape for each list.
def infer(
    address: int, given: _Values, outs: _Values, options: _Options, keeps_axes: bool, /
) -> tuple[Any, bool, list[tuple[int, tuple[int, ...]]]]: ...
