"""array_api.def, built whole by its name."""

import functools

from . import binding
from .effort import effort
from .package import opgen
from .paths import BUILD, built_with_cuda


@functools.cache
def in_python():
    cuda = built_with_cuda() and binding.machine_has_gpu()
    fewer = effort({"ARRAY_API_SIGNED": "(i8, i32)", "ARRAY_API_UNSIGNED": "(u8, u64)"}, {})
    options = {"cuda": cuda, "cache": BUILD / "cache", "progress": False, "defines": fewer}
    return opgen.build("array_api", prefix="xp", cpu_arch="native", **options)


@functools.cache
def library():
    return binding.Library("xp", file=in_python().__file__)
