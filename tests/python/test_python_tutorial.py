"""The example that docs/tutorial.md quotes."""

import sys

import pytest
from support.frameworks import require
from support.package import environment
from support.paths import BUILD, ROOT, run

pytestmark = pytest.mark.toolchain


def test_it_learns(device):
    require("torch", device)
    hidden = {"CUDA_VISIBLE_DEVICES": ""} if device == "cpu" else {}
    script = ROOT / "examples/python/spirals.py"
    output = run(sys.executable, script, env=environment(BUILD / "cache") | hidden).stdout
    assert float(output.split("%")[0]) > 95
