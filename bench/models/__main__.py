"""Times opgen beside PyTorch at the sizes that models have, and writes the tables as Markdown."""

import argparse
import statistics

import torch

from ..markdown import table
from .cases import EVERY, FIXED, draw
from .workers import Row, measure

PEERS = ["eager", "compiled", "tuned"]


def speedup(row: Row) -> float:
    return min(row.microseconds[peer] for peer in PEERS) / row.microseconds["opgen"]


def share_of_copy(row: Row) -> float:
    return row.microseconds["copy"] / row.microseconds["opgen"]


def summary(name: str, rows: list[Row]) -> list[str]:
    own = [*map(speedup, rows)]
    figures = statistics.geometric_mean(own), statistics.median(own), min(own)
    of_copy = statistics.median(map(share_of_copy, rows))
    return [name, str(len(rows)), *(f"{figure:.2f}x" for figure in figures), f"{of_copy:.0%}"]


def cells(row: Row) -> list[str]:
    times = [f"{row.microseconds[name]:.2f}" for name in ["opgen", *PEERS, "copy"]]
    return [
        row.case.name,
        row.case.part,
        *times,
        f"{speedup(row):.2f}x",
        f"{share_of_copy(row):.0%}",
    ]


def report(fixed: list[Row], drawn: list[Row], seed: int) -> list[str]:
    parts = {"**all**": drawn} | {
        part: [row for row in drawn if row.case.part == part] for part in EVERY
    }
    averages = [
        "drawn cases",
        "count",
        "geometric mean",
        "median",
        "lowest",
        "median share of copy",
    ]
    heading = ["case", "part", "opgen", *PEERS, "copy", "over the best peer", "of copy"]
    return [
        "# Scoreboard of models' sizes\n",
        f"On an {torch.cuda.get_device_name()}, with PyTorch {torch.__version__}, seed {seed}.",
        "Times are in microseconds. [Performance](performance.md) has the method.\n",
        *table(averages, [summary(name, rows) for name, rows in parts.items() if rows]),
        "## Fixed cases\n",
        *table(heading, [*map(cells, fixed)]),
        "## Drawn cases\n",
        *table(heading, [*map(cells, drawn)]),
    ]


def main(seed: int, count: int, words: list[str]) -> None:
    fixed, drawn = (
        [case for case in cases if not words or any(word in case.name for word in words)]
        for cases in (FIXED, draw(seed, count))
    )
    rows = {row.case: row for row in measure(list(dict.fromkeys(fixed + drawn)))}
    print(*report([rows[case] for case in fixed], [rows[case] for case in drawn], seed), sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m bench.models", description=__doc__)
    parser.add_argument("words", nargs="*", help="keeps the cases whose names hold any of these")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=102, help="of drawn cases")
    given = parser.parse_intermixed_args()
    main(given.seed, given.count, given.words)
