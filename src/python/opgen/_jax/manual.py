"""Under shard_map, an array's type says over which axes of the mesh it varies.

JAX sums a gradient over the devices where an array that does not vary is cast to one that does.
So the operands of a call are cast alike, and its results vary as they do.
"""

from collections.abc import Sequence
from typing import Any

import jax

from .._framework import Shape


def _axes_of(array: Any) -> frozenset[Any]:
    if not isinstance(array, jax.core.Tracer):
        return frozenset()
    manual = getattr(array.aval, "manual_axis_type", None)  # from JAX 0.10
    return frozenset(manual.varying if manual else getattr(array.aval, "vma", ()))


def varying_axes(arrays: Sequence[Any]) -> frozenset[Any]:
    return frozenset().union(*map(_axes_of, arrays))


def _cast(array: Any, axes: tuple[Any, ...]) -> Any:
    if array is None or not axes:
        return array
    if hasattr(jax.lax, "pcast"):
        return jax.lax.pcast(array, axes, to="varying")
    return jax.lax.pvary(array, axes)


def varying_over(axes: frozenset[Any], arrays: Sequence[Any]) -> list[Any]:
    return [_cast(own, tuple(sorted(axes - _axes_of(own), key=str))) for own in arrays]


def staged(function: Any) -> Any:
    """Outside jit, shard_map refuses a custom_vjp that takes symbolic zeros."""
    is_inside = hasattr(jax, "shard_map") and jax.sharding.get_abstract_mesh().manual_axes
    return jax.jit(function) if is_inside else function


def result_like(operands: Sequence[Any], shape: Shape, dtype: Any) -> Any:
    """Before 0.10, JAX's FFI sees to this itself."""
    if not varying_axes(operands) or not hasattr(operands[0].aval, "manual_axis_type"):
        return jax.ShapeDtypeStruct(shape, dtype)
    own = operands[0].aval
    sharding = jax.sharding.NamedSharding(own.sharding.mesh, jax.sharding.PartitionSpec())
    return jax.ShapeDtypeStruct(
        shape, dtype, sharding=sharding, manual_axis_type=own.manual_axis_type
    )
