"""opgen.measure: how fast a call is, beside a copy of the same bytes."""

import inspect
from dataclasses import dataclass
from typing import Any

from ._frameworks import framework_of
from ._native import measure_call
from ._signature import Function
from ._table import ENTRIES, Entry


@dataclass(frozen=True)
class Kernel:
    """One launch. The CPU's loops and a KERNEL's template have no blocks that opgen knows of."""

    name: str
    blocks: int
    threads: int
    why_not_specialized: str | None

    def __str__(self) -> str:
        grid = f", {self.blocks} blocks of {self.threads} threads" * bool(self.blocks)
        why = self.why_not_specialized
        return f"{self.name}{grid}" + (f"; not specialised: {why}" if why else "")


@dataclass(frozen=True)
class Measurement:
    operator: str
    microseconds: float
    bytes: int  # that must move: each array's distinct elements, twice if they are updated
    share_of_copy: float  # 1.0 is the speed of a copy that moves as many
    kernels: tuple[Kernel, ...]

    def __repr__(self) -> str:
        rate = self.bytes / self.microseconds / 1e3
        head = (
            f"{self.operator}: {self.microseconds:.1f} us for {self.bytes:,} bytes, "
            f"{rate:.1f} GB/s, {self.share_of_copy:.0%} of a copy's speed"
        )
        return "\n  ".join([head, *map(str, self.kernels)])


def _prepared(value: Any, is_written: bool, entry: Entry) -> Any:
    if isinstance(value, list | tuple):
        return type(value)(_prepared(item, is_written, entry) for item in value)
    framework = framework_of(value.__class__)
    if not framework and is_written and value is not None:
        raise TypeError(
            f"{entry.name}: measure copies what a call writes, and cannot copy {value!r}"
        )
    plain = framework.detached(value) if framework else value
    return framework.copy_of(plain) if framework and is_written else plain


def measure(op: Function, /, *arguments: Any, **keywords: Any) -> Measurement:
    """Times the call, on copies of all that it would write. Prints the result, and returns it."""
    entry = ENTRIES.get(getattr(op, "opgen_address", 0))
    if not entry:
        raise TypeError(f"measure takes an operator of a library, and not {op!r}")
    signature = inspect.signature(op)
    call, names = signature.bind(*arguments, **keywords), list(signature.parameters)
    written = {names[at] for at in entry.updated} | ({"out"} - set(names[: len(entry.given)]))
    for name, value in call.arguments.items():
        call.arguments[name] = _prepared(value, name in written, entry)
    found = measure_call(op, call.args, call.kwargs)
    if not found:
        raise RuntimeError(
            f"{entry.name}: this call does not run by itself, so it cannot be measured"
        )
    seconds, copy_seconds, count, launches = found
    kernels = tuple(Kernel(*launch) for launch in launches)
    result = Measurement(entry.name, seconds * 1e6, count, copy_seconds / seconds, kernels)
    print(result)
    return result
