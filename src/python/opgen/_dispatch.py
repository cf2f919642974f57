"""The dispatcher. The C module makes a plain call by itself, and returns its reason for any other.
That comes here, and goes on to the framework that must take part."""

import functools
import sys
from typing import Any

from ._call import Call, Values, made
from ._frameworks import framework_named, framework_of
from ._native import Declined
from ._table import ENTRIES
from ._torch.framework import constant

Options = tuple[int, int, tuple[int, ...] | None, Any] | None


@constant
def _can_trace() -> bool:
    torch: Any = framework_named("torch")
    return bool(torch.can_trace)


@constant
def _has_compiler() -> bool:
    """If it read this, torch.compile would go through sys.modules, which any import changes."""
    return "torch._dynamo" in sys.modules


# PyTorch 2.4 stores a constant among its caller's globals, under the function's name if that is
# public.
has_compiler = _has_compiler


def is_compiling() -> bool:
    """Whether torch.compile is reading this code, which then does not run."""
    if not has_compiler():
        return False
    import torch

    return torch.compiler.is_dynamo_compiling() and _can_trace()


@functools.cache
def _calls_of(framework: str) -> Any:
    """Each imports its framework, and so waits until that is in use."""
    if framework == "torch":
        from ._torch import calls as torch_calls

        return torch_calls
    if framework == "jax":
        from ._jax import calls as jax_calls

        return jax_calls
    return None


def _take(call: Call, values: Values, outs: Values) -> Values | None:
    if is_compiling():
        from ._torch.calls import take

        return take(call, values, outs, True)
    arrays = [value for value in (*values, *outs) if hasattr(value, "__dlpack__")]
    try:
        framework = framework_of(arrays[0].__class__) if arrays else None
    except RuntimeError:  # it is too old, as the C module says better
        return None
    calls = _calls_of(framework.name) if framework else None
    found: Values | None = calls.take(call, values, outs) if calls else None
    follows_inputs = framework and call.keeps_order and not framework.is_immutable
    return call.run(values) if found is None and follows_inputs else found


def _is_list(value: Any) -> bool:
    return isinstance(value, (list, tuple))  # noqa: UP038, for the sake of torch.compile


def _take_batch(call: Call, values: Values, outs: Values) -> Values | None:
    """One by one. Those that the framework leaves alone run as they are."""
    lengths = {len(value) for value in (*values, *outs) if _is_list(value)}
    written = [*outs, *[values[at] for at in ENTRIES[call.address].updated]]
    if (
        len(lengths) != 1
        or ENTRIES[call.address].folds_batch
        or not all([_is_list(value) for value in written])
    ):
        return None
    items = [
        [tuple([own[at] if _is_list(own) else own for own in part]) for part in (values, outs)]
        for at in range(max(lengths))
    ]
    taken = [_take(call, *item) for item in items]
    if all([found is None for found in taken]):
        return None
    results = [
        call.run(*item) if own is None else own for item, own in zip(items, taken, strict=True)
    ]
    return tuple([list(column) for column in zip(*results, strict=True)])


def through_framework(call: Call, values: Values, outs: Values) -> Values | None:
    """Returns the call's new arrays, or None if it has done nothing."""
    is_batch = any([_is_list(value) for value in (*values, *outs)])
    return _take_batch(call, values, outs) if is_batch else _take(call, values, outs)


def as_returned(results: Values) -> Any:
    return results[0] if len(results) == 1 else results or None


def dispatch(
    reason: Declined,
    address: int,
    given: Values,
    outs: Values | None,
    options: Options = None,
    shape: tuple[int, ...] | None = None,
    keepdims: bool = False,
) -> Any:
    """Returns what the C module would have. If no framework takes the call, the reason stands."""
    t, n, axes, like = options or (0, 0, None, None)
    call = Call(address, t, axes, keepdims, (n,) if n else shape)
    results = through_framework(call, (*given, like), outs or ())
    if results is None:
        made(call.entry, reason)
    return None if outs else as_returned(results or ())
