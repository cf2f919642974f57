"""The cases of tests/programs/streams.cu, each in a process of its own."""

import os
import re

import pytest
from support.paths import ROOT, run_program

CASES = re.findall(r"^    CASE\((\w+)\);", (ROOT / "tests/programs/streams.cu").read_text(), re.M)


@pytest.mark.gpu
@pytest.mark.large
@pytest.mark.parametrize("case", CASES)
def test_streams(case):
    if case == "a_full_device" and os.environ.get("PYTEST_XDIST_WORKER"):
        pytest.skip("it would starve the tests that run beside it")
    assert run_program("tests/streams", case) == "ok\n"
