"""Generated operators, on the arrays of PyTorch, CuPy, JAX and NumPy.

>>> ops = opgen.build("ops.def")  # or opgen.load("build/libops.so")
>>> z = ops.add(x, y)
"""

from . import _pickles  # noqa: F401, for its importer
from ._build.build import build, define
from ._build.export import export
from ._build.generator import BuildError
from ._build.sources import sources
from ._library import Library, load, register_with_torch
from ._measure import Measurement, measure
from ._sync import sync

__all__ = [
    "BuildError",
    "Library",
    "Measurement",
    "build",
    "define",
    "export",
    "load",
    "measure",
    "register_with_torch",
    "sources",
    "sync",
]
