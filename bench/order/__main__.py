"""Prints the table of docs/order.md. Its argument is the library that cub.cu makes."""

import functools
import sys
from pathlib import Path
from typing import Any

import opgen
import torch
from torch.utils._pytree import tree_leaves

from ..markdown import table
from ..models.timing import BEYOND_CACHE, MOST_CALLS, race
from .cases import CASES, INPUTS, Call, Case, by_opgen, is_right, peers

PEERS = ("PyTorch", "CUB", "FlashInfer")


def random_inputs(case: Case) -> list[Any]:
    """Enough that each has left the cache before its next turn."""
    count = min(max(BEYOND_CACHE // (case.rows * case.n * case.dtype.itemsize), 2), MOST_CALLS)
    return [torch.randn(case.rows, case.n, dtype=case.dtype, device="cuda") for _ in range(count)]


def calls(function: Call, inputs: list[Any]) -> list[Any]:
    function(inputs[0])  # which may compile, or allocate
    return [functools.partial(function, x) for x in inputs]


def checked_calls(case: Case, function: Call, inputs: list[Any]) -> list[Any]:
    if not is_right(case, inputs[0], function(inputs[0])):
        sys.exit(f"{case.name}: the result is wrong")
    return calls(function, inputs)


def copy_time(ops: Any, size: int) -> float:
    """Of a copy that reads and writes so many bytes in all."""
    inputs = random_inputs(Case("copy", 1, max(size // 32, 1) * 4))
    return min(race({"own": calls(ops.copy, inputs), "clone": calls(torch.clone, inputs)}).values())


def slowest_input(case: Case, function: Call, inputs: list[Any]) -> tuple[float, str]:
    return max(
        (race({name: checked_calls(case, function, [*map(made, inputs)])})[name], name)
        for name, made in INPUTS.items()
    )


def row_of(case: Case, ops: Any, cub_library: Path) -> list[str]:
    torch.cuda.empty_cache()  # which no capture may do
    inputs, function = random_inputs(case), by_opgen(case, ops)
    others = {name: calls(own, inputs) for name, own in peers(case, inputs[0], cub_library).items()}
    times = race({"opgen": checked_calls(case, function, inputs), **others})
    own = times.pop("opgen")
    moved = sum(array.nbytes for array in (inputs[0], *tree_leaves(function(inputs[0]))))
    slowest, name = slowest_input(case, function, inputs)
    return [
        case.name,
        *(f"{time:.1f}" if time else "" for time in (own, *map(times.get, PEERS))),
        f"{min(times.values()) / own:.2f}x",
        f"{copy_time(ops, moved) / own:.0%}",
        f"{slowest / own:.2f}x, {name}",
    ]


def main() -> None:
    torch.manual_seed(0)
    torch.cuda.set_stream(torch.cuda.Stream())
    ops = opgen.build(Path(__file__).with_name("order.def"), lazy=True, progress=False)
    print(f"On an {torch.cuda.get_device_name()}, with PyTorch {torch.__version__}.\n")
    heading = ["case", "opgen", *PEERS, "over the best peer", "of copy", "slowest other input"]
    print(*table(heading, [row_of(case, ops, Path(sys.argv[1])) for case in CASES]), sep="\n")


if __name__ == "__main__":
    main()
