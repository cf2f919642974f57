"""array_api.def, built whole by its name."""

import functools

from . import binding
from .package import opgen
from .paths import BUILD, built_with_cuda


@functools.cache
def in_python():
    cuda = built_with_cuda() and binding.machine_has_gpu()
    return opgen.build("array_api", prefix="xp", cuda=cuda, cache=BUILD / "cache", progress=False)


@functools.cache
def library():
    return binding.Library("xp", file=in_python().__file__)
