"""The Python package, which `./run test` builds as a wheel and installs in the build folder."""

import sys

import pytest

from .paths import BUILD

SITE = BUILD / "site"
if not (SITE / "opgen").exists():
    pytest.skip("./run test installs the Python package", allow_module_level=True)
sys.path.insert(0, str(SITE))

import opgen  # noqa: E402

ops = opgen.load(BUILD / "libops.so")
probe = opgen.load(BUILD / "libprobe.so")


def environment(cache):
    """For a Python of its own."""
    return {"PYTHONPATH": str(SITE), "OPGEN_CACHE": str(cache)}
