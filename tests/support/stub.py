"""A driver that runs nothing, and arrays that claim to be on its GPU."""

import ctypes
import functools
import re
import tempfile
from pathlib import Path

import numpy as np

from .paths import ROOT, run

SOURCE = ROOT / "tests/programs/stub_driver.c"


@functools.cache
def _built():
    folder = tempfile.TemporaryDirectory()
    header = (ROOT / "src/core/driver.h").read_text()
    idle = [
        name
        for name in re.findall(r"X\((cu\w+)\)", header)
        if f" {name}(" not in SOURCE.read_text()
    ]
    idle += [f"{name}_v2" for name in idle]  # as cuda.h renames some
    Path(folder.name, "idle.c").write_text("".join(f"int {f}() {{ return 0; }}" for f in idle))
    run("cc", "-shared", "-fPIC", SOURCE, "idle.c", "-o", "libcuda.so.1", cwd=folder.name)
    return folder


def environment():
    """For a process that is to load it."""
    return {"LD_LIBRARY_PATH": _built().name}


def launches(errors):
    """From what such a process has printed: each one's kind of code, and its kernel."""
    return re.findall(r"^launched (\w+) \w*?3gpu5entryINS\w+?_\d+([a-z_]+)I", errors, re.M)


class Array:
    def __init__(self, values):
        self.values = np.asarray(values, np.float32) if isinstance(values, list) else values

    def __dlpack__(self):
        capsule = self.values.__dlpack__()
        pointer = ctypes.pythonapi["PyCapsule_GetPointer"]
        pointer.restype, pointer.argtypes = ctypes.c_void_p, [ctypes.py_object, ctypes.c_char_p]
        ctypes.c_int32.from_address(pointer(capsule, b"dltensor") + 8).value = 2  # kDLCUDA
        return capsule
