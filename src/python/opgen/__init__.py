"""Generated operators, on the arrays of PyTorch, CuPy, JAX and NumPy.

>>> ops = opgen.build("ops.def")  # or opgen.load("build/libops.so")
>>> z = ops.add(x, y)
"""

from ._build import build
from ._generator import BuildError
from ._library import Library, load, register_with_torch

__all__ = ["BuildError", "Library", "build", "load", "register_with_torch"]
