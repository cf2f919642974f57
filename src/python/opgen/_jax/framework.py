"""JAX outside a trace, where it does not tell its stream.

A result is a new array, filled before JAX can read it.
"""

import importlib
from typing import Any

from .._framework import Export, Framework, Shape


class Writable:
    """A copy that JAX has not read yet, and that a call may so update."""

    __module__ = "jax"  # by which its framework is found

    def __init__(self, array: Any) -> None:
        self.array, self.device = array, array.device

    def __dlpack__(self, **options: Any) -> Any:
        return self.array.block_until_ready().__dlpack__(**options)


class Jax(Framework):
    oldest = (0, 4, 38)
    is_immutable = True

    def __init__(self, name: str) -> None:
        super().__init__(name)
        is_recent = hasattr(self.module, "enable_x64")
        home = self.module if is_recent else importlib.import_module("jax.experimental")
        self.enable_x64 = home.enable_x64
        self.as_index = self._narrowed

    def export(self, array: Any) -> Export:
        if isinstance(array, self.module.core.Tracer):
            raise TypeError("it is being traced, as by jax.jit or jax.grad")
        if isinstance(array, Writable):
            return super().export(array)
        return super().export(array.block_until_ready())[0], 0, True

    def front_of(self, array: Any, size: int) -> Any:
        return array[:size]

    def empty(self, shape: Shape, dtype: str, like: Any) -> Any:
        jnp = self.module.numpy
        # Or an i64 result would be given 32 bits, and under jit any would be a tracer.
        with self.enable_x64(True), self.module.ensure_compile_time_eval():
            return jnp.zeros(shape, getattr(jnp, dtype), device=like.device)

    def _narrowed(self, array: Any) -> Any:
        """In 32-bit mode JAX cannot index by a single 64-bit integer. Arrays keep their type."""
        narrow = self.module.dtypes.canonicalize_dtype(array.dtype)
        if array.ndim > 0 or narrow == array.dtype or narrow.kind not in "iu":
            return array
        value, limits = int(array), self.module.numpy.iinfo(narrow)
        fits = limits.min <= value <= limits.max
        return self.module.device_put(narrow.type(value), array.device) if fits else array
