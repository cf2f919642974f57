"""NumPy, and CuPy, which follows it."""

from types import SimpleNamespace
from typing import Any

from ._framework import Export, Framework, Shape
from ._table import type_code

BOOL = type_code("bool")
FIRST_ADDED_TYPE = 256  # NumPy numbers its own below this, from bool's zero


class NumPy(Framework):
    oldest: tuple[int, ...] = (1, 23)

    def export(self, array: Any) -> Export:
        """Some types go as their bits: structs, those of ml_dtypes, and bool for NumPy 1.24."""
        dtype = array.dtype
        if dtype.names:
            return self.export_as(array[..., None].view("u1"), 0)
        if 0 < dtype.num < FIRST_ADDED_TYPE:
            return self.export_as(array, 0)
        if dtype.kind == "b":
            return self.export_as(array.view("u1"), BOOL)
        if dtype.type.__module__.startswith("ml_dtypes"):
            return self.export_as(array.view(f"u{array.itemsize}"), type_code(dtype))
        return self.export_as(array, 0)

    def export_as(self, array: Any, true_type: int) -> Export:
        if self.version >= (2, 1):
            return array.__dlpack__(max_version=(1, 0)), true_type, False
        if array.flags.writeable:
            return array.__dlpack__(), true_type, False
        # Older capsules have no flag for read-only, so NumPy refuses to make one of such an array.
        unlocked = array.__array_interface__ | {"data": (array.ctypes.data, False)}
        alias = self.module.asarray(SimpleNamespace(__array_interface__=unlocked, owner=array))
        return alias.__dlpack__(), true_type, True

    def empty(self, shape: Shape, dtype: str, like: Any) -> Any:
        if dtype.startswith(("bfloat", "float8")):
            import ml_dtypes

            return self.module.empty(shape, getattr(ml_dtypes, dtype))
        return self.module.empty(shape, dtype)


class CuPy(NumPy):
    oldest = (13, 0)
    has_streams = True

    def export_as(self, array: Any, true_type: int) -> Export:
        return array.__dlpack__(stream=-1), true_type, False  # -1: wait for nothing

    def stream(self, device: int) -> int:
        return int(self.module.cuda.get_current_stream(device).ptr)

    def empty(self, shape: Shape, dtype: str, like: Any) -> Any:
        with like.device:
            return super().empty(shape, dtype, like)
