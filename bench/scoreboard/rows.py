"""One case at one size, and what has been measured of it."""

import math
from dataclasses import dataclass, field

from .fusions import Fusion
from .shapes import Job

LARGEST_SMALL = 2**20  # up to here a call's time is mostly the host's


@dataclass
class Row:
    case: str
    n: int
    microseconds: float = 0  # opgen's, called from C
    of_copy: float = 0
    # Each peer's time over opgen's, where both were called from the same language.
    speedups: dict[str, float] = field(default_factory=dict)
    python_microseconds: float = 0
    failures: dict[str, str] = field(default_factory=dict)
    cub_version: int = 0  # 300601 for 3.6.1
    job: Job | Fusion | None = None  # for a row that is timed from Python alone
    is_irregular: bool = False  # and so timed from C alone

    @classmethod
    def of(cls, job: Job | Fusion) -> "Row":
        return cls(str(job), job.n, job=job)

    @property
    def is_large(self) -> bool:
        return isinstance(self.job, Job) or self.n > LARGEST_SMALL

    @property
    def is_fused(self) -> bool:
        return isinstance(self.job, Fusion)

    @property
    def sets(self) -> int:
        """Of data. A small call measures its launch, and a large one must not measure the cache."""
        if self.job and self.is_large:
            return math.ceil(2**28 / self.job.bytes_moved)
        return max(1, 2**28 // self.n) if self.is_large else 1

    @property
    def size(self) -> str:
        if self.job and self.is_large:
            return f"{self.job.bytes_moved / 1e6:.0f} MB"
        return f"2^{round(math.log2(self.n))}"

    @property
    def best_peer(self) -> str:
        return min(self.speedups, key=self.speedups.__getitem__)

    @property
    def score(self) -> float:
        return self.speedups[self.best_peer]
