"""Which framework an array is from. None is imported before its arrays appear."""

import functools
from typing import Any

from ._framework import Framework, Shape
from ._jax.framework import Jax
from ._numpy import CuPy, NumPy
from ._table import DTYPE_NAMES
from ._torch.framework import Torch

KNOWN = {"numpy": NumPy, "cupy": CuPy, "torch": Torch, "jax": Jax}


@functools.cache
def framework_named(name: str) -> Framework:
    return KNOWN.get(name, Framework)(name)


@functools.cache
def framework_of(kind: type) -> Framework | None:
    if not hasattr(kind, "__dlpack__") or hasattr(kind, "mask"):  # which DLPack would drop
        return None
    packages = [base.__module__.split(".")[0].replace("jaxlib", "jax") for base in kind.__mro__]
    return framework_named(next((name for name in packages if name in KNOWN), packages[0]))


def framework_of_plain(kind: type) -> Framework | None:
    """For the C module, which takes arrays for the memory that they seem to be."""
    framework = framework_of(kind)
    if framework and (fault := framework.fault_of_type(kind)):
        raise TypeError(fault)
    return framework


def new_array(shape: Shape, t: int, like: Any) -> Any:
    """In the framework and on the device of `like`, or NumPy's if that is None."""
    framework = framework_of(like.__class__) or framework_named("numpy")
    return framework.empty(shape, DTYPE_NAMES[t], like)
