"""By default each kind of check runs on a covering part of its cases. OPGEN_TEST_ALL=1 runs all."""

import os

import pytest

IS_EXHAUSTIVE = bool(os.environ.get("OPGEN_TEST_ALL"))
exhaustive = pytest.mark.skipif(not IS_EXHAUSTIVE, reason="OPGEN_TEST_ALL=1 runs it")


def effort(usually, exhaustively):
    return exhaustively if IS_EXHAUSTIVE else usually
