"""The Python package, which `./run test` builds as a wheel and installs in the build folder."""

import sys
import textwrap

import pytest

from .paths import BUILD, run

SITE = BUILD / "site"
if not (SITE / "opgen").exists():
    pytest.skip("./run test installs the Python package", allow_module_level=True)
sys.path.insert(0, str(SITE))

import opgen  # noqa: E402

ops = opgen.load(BUILD / "libops.so")
probe = opgen.load(BUILD / "libprobe.so")
model = opgen.load(BUILD / "libmodel.so")


def environment(cache):
    """For a Python of its own."""
    return {"PYTHONPATH": str(SITE), "OPGEN_CACHE": str(cache)}


def output_of(first, code):
    """In a Python of its own, which runs `first` before it imports opgen and loads `ops`."""
    loading = f"import opgen; ops = opgen.load({ops.__file__!r})"
    program = "\n".join([textwrap.dedent(first), loading, textwrap.dedent(code)])
    return run("timeout", 300, sys.executable, "-c", program, env={"PYTHONPATH": str(SITE)}).stdout
