"""One case at one size, and what has been measured of it."""

import math
from dataclasses import dataclass, field

LARGEST_SMALL = 2**20  # up to here a call's time is mostly the host's


@dataclass
class Row:
    case: str
    n: int
    microseconds: float  # opgen's, called from C
    of_copy: float
    # Each peer's time over opgen's, where both were called from the same language.
    speedups: dict[str, float] = field(default_factory=dict)
    python_microseconds: float = 0
    failures: dict[str, str] = field(default_factory=dict)

    @property
    def size(self) -> str:
        return f"2^{round(math.log2(self.n))}"

    @property
    def best_peer(self) -> str:
        return min(self.speedups, key=self.speedups.__getitem__)

    @property
    def score(self) -> float:
        return self.speedups[self.best_peer]
