"""The scoreboard as Markdown and as a chart."""

import statistics
from pathlib import Path

import matplotlib.figure
import matplotlib.ticker

from ..markdown import table
from .rows import Row
from .shapes import Job

PEERS = ["CUB", "cuSPARSE", "eager", "compiled", "CuPy", "Liger", "fused", "by hand"]


def _figure(value: float, decimals: int) -> str:
    return f"{value:.{decimals if value < 10 else decimals - 1 if value < 100 else 0}f}"


def _averages(name: str, scores: list[float]) -> list[str]:
    figures = statistics.median(scores), statistics.geometric_mean(scores), min(scores)
    return [name, str(len(scores)), *(f"{figure:.2f}x" for figure in figures)]


def summary(rows: list[Row], drawn: list[Row]) -> list[str]:
    regular = [row for row in rows if not row.is_irregular]
    groups = {
        "**the scoreboard**": rows,
        "its regular rows of up to 2^20 elements": [row for row in regular if not row.is_large],
        "its larger powers of two": [row for row in regular if row.is_large and not row.job],
        "its shapes from models": [row for row in rows if isinstance(row.job, Job)],
        "its fused operators": [row for row in rows if row.is_fused and row.is_large],
        "its irregular work and compound elements": [row for row in rows if row.is_irregular],
        "**the drawn shapes**": drawn,
        "those that torch.compile ran too": [row for row in drawn if "compiled" in row.speedups],
    }
    heading = ["opgen's speed over each row's best peer", "rows"]
    heading += ["median", "geometric mean", "lowest"]
    cells = [_averages(name, [row.score for row in own]) for name, own in groups.items() if own]
    lines = table(heading, cells)
    losers = sorted((r for r in rows + drawn if round(r.score, 2) < 1), key=lambda row: row.score)
    cells = [[row.case, row.size, f"{row.score:.2f}x", row.best_peer] for row in losers]
    return lines + (table(["rows that lose", "size", "speed", "to"], cells) if losers else [])


def _cells(row: Row) -> list[str]:
    def speedup(peer: str) -> str:
        if peer not in row.speedups:
            return "fails" if peer in row.failures else ""
        return ("**{}**" if peer == row.best_peer else "{}").format(_figure(row.speedups[peer], 2))

    of_copy = f"{row.of_copy:.0%}" if row.is_large and row.of_copy else ""
    times = [
        _figure(time, 2) if time else "" for time in (row.microseconds, row.python_microseconds)
    ]
    return [row.case, row.size, *times, of_copy, *map(speedup, PEERS)]


def _rows(rows: list[Row]) -> list[str]:
    heading = ["case", "size", "from C", "from Python", "of copy", *PEERS]
    return table(heading, [_cells(row) for row in rows])


def _drawn(drawn: list[Row], seed: int) -> list[str]:
    jobs = [(row, row.job) for row in drawn if isinstance(row.job, Job)]
    long = [row for row, job in jobs if job.fills_sectors and job.bytes_moved > 10**8]
    return [
        "## Drawn shapes",
        "",
        f"Of the {len(drawn)} from seed {seed}, {len(long)} move over 100 MB in whole sectors, and "
        f"{sum(row.of_copy >= 0.8 for row in long)} of those reach 80% of the copy's speed.",
        "These are the worst, which `torch.compile` ran too.",
        "",
        *_rows([row for row in drawn if "compiled" in row.speedups | row.failures]),
    ]


def markdown(rows: list[Row], drawn: list[Row], seed: int, setting: str) -> str:
    lines = [
        "# Scoreboard",
        "",
        f"One run of `./run score` on {setting}.",
        "[Performance](performance.md) has the method.",
        "",
        *summary(rows, drawn),
        "![opgen's speed over the best peer of each row](scoreboard.svg)",
        "",
        "Times are opgen's, in microseconds a call. Under each peer is opgen's speed over it.",
        "The best peer's is bold, and a blank means that the peer has no form for the case.",
        "`as 0231` gives the order of a permuted array's axes in memory, and `[3:]` or `[::2]` a",
        "slice of the innermost one.",
        "",
        *_rows(rows),
        *_drawn(drawn, seed),
    ]
    failures = [(row, *failure) for row in rows + drawn for failure in row.failures.items()]
    lines += ["## Peers that failed or were inaccurate", ""] * bool(failures)
    lines += [f"- {peer}, {row.case}, {row.size}: `{cause[:120]}`" for row, peer, cause in failures]
    return "\n".join(lines).rstrip() + "\n"


def draw(rows: list[Row], file: Path) -> None:
    cases = list(dict.fromkeys(row.case for row in rows))
    figure = matplotlib.figure.Figure(figsize=(10, 1 + len(cases) / 4.5), layout="constrained")
    axes = figure.subplots()
    labels = {True: "up to 2^20 elements", False: "larger"}
    for is_small, marker in zip(labels, "oD", strict=True):
        own = [row for row in rows if row.is_large != is_small]
        points = [row.score for row in own], [cases.index(row.case) for row in own]
        axes.scatter(*points, s=22, marker=marker, alpha=0.75, label=labels[is_small], zorder=2)
    axes.axvline(1, color="black", linewidth=1)
    axes.set(xscale="log", xlabel="opgen's speed over the best peer", ylim=(len(cases), -1))
    axes.set_yticks(range(len(cases)), cases, fontsize=9)
    axes.xaxis.set_major_locator(matplotlib.ticker.LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.xaxis.set_minor_formatter(matplotlib.ticker.NullFormatter())
    axes.grid(color="0.9")
    axes.legend(loc="upper right")
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "opgen"}):
        figure.savefig(file, metadata={"Date": None})
