"""The cases of the programs that test streams, each in a process of its own."""

import os
import re

import pytest
from support.paths import ROOT, run_program

CASES = [
    (program, case, kernels)
    for program, kernels in [
        ("streams", "prebuilt"),
        ("scratch", "prebuilt"),
        ("scratch", "specialized"),
    ]
    for case in re.findall(
        r"^    CASE\((\w+)\);", (ROOT / f"tests/programs/{program}.cu").read_text(), re.M
    )
]
NEED_ALL_MEMORY = ("a_full_device", "memory_stays_flat")


@pytest.mark.gpu
@pytest.mark.large
@pytest.mark.parametrize(("program", "case", "kernels"), CASES)
def test_streams(program, case, kernels):
    if case.startswith(NEED_ALL_MEMORY) and os.environ.get("PYTEST_XDIST_WORKER"):
        pytest.skip("it needs the GPU's memory to itself")
    assert run_program(f"tests/{program}", case, kernels) == "ok\n"
