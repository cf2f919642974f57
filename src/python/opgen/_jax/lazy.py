"""A lazy library's kernel is compiled as JAX lowers its call, since only then is the device known.

XLA's own threads could not do it: one that waits for Python as it exits would wait for ever.
"""

from typing import Any

import jax
import jax.extend.core
from jax.interpreters import mlir

from .._build.lazy import compile_ahead, is_lazy
from .._table import Entry

_identity = jax.extend.core.Primitive("opgen_compile")


def _run(array: Any, address: int, instance: int) -> Any:
    compile_ahead(address, instance, next(iter(array.devices())).platform != "cpu")
    return array


def _lower(context: Any, value: Any, address: int, instance: int) -> list[Any]:
    for platform in context.module_context.platforms:
        compile_ahead(address, instance, platform != "cpu")
    return [value]


_identity.def_impl(_run)
_identity.def_abstract_eval(lambda aval, **_: aval)
mlir.register_lowering(_identity, _lower)


def with_kernel(entry: Entry, instance: int, operands: list[Any]) -> list[Any]:
    """Returns the same operands. With none, a zero takes their place, which the handler ignores."""
    if not is_lazy(entry):
        return operands
    first, *rest = operands or [jax.numpy.zeros(())]
    return [_identity.bind(first, address=entry.address, instance=instance), *rest]
