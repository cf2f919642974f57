"""setuptools calls this for every project that it builds, so it imports nothing."""

import sys
from typing import Any


def finalize(distribution: Any) -> None:
    if sources := sys.modules.get("opgen._build.sources"):
        sources.adapt(distribution)
