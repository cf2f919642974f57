"""The cases of tests/programs/streams.cu, each in a process of its own."""

import re

import pytest
from support.paths import ROOT, run_program

CASES = re.findall(r"^    CASE\((\w+)\);", (ROOT / "tests/programs/streams.cu").read_text(), re.M)


@pytest.mark.gpu
@pytest.mark.large
@pytest.mark.parametrize("case", CASES)
def test_streams(case):
    assert run_program("tests/streams", case) == "ok\n"
