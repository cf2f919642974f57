"""Which framework an array is from. None is imported before its arrays appear."""

import functools

from ._framework import Framework
from ._jax import Jax
from ._numpy import CuPy, NumPy
from ._torch import Torch

KNOWN = {"numpy": NumPy, "cupy": CuPy, "torch": Torch, "jax": Jax}


@functools.cache
def framework_named(name: str) -> Framework:
    return KNOWN.get(name, Framework)(name)


@functools.cache
def framework_of(kind: type) -> Framework | None:
    if not hasattr(kind, "__dlpack__") or hasattr(kind, "mask"):  # which DLPack would drop
        return None
    packages = [base.__module__.split(".")[0].replace("jaxlib", "jax") for base in kind.__mro__]
    framework = framework_named(next((name for name in packages if name in KNOWN), packages[0]))
    framework.vet_type(kind)
    return framework
