"""array_api.def, built whole by its name."""

import functools

from . import binding
from .package import opgen
from .paths import BUILD, built_with_cuda


@functools.cache
def library():
    cuda = built_with_cuda() and binding.machine_has_gpu()
    built = opgen.build("array_api", prefix="xp", cuda=cuda, cache=BUILD / "cache", progress=False)
    return binding.Library("xp", file=built.__file__)
