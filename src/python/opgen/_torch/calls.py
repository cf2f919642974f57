"""The calls that PyTorch must take part in. torch.compile reads this file's code as it goes.

Older versions of that cannot follow a named tuple's properties or slices, so it has none.
"""

import functools
import numbers
from collections.abc import Sequence
from typing import Any

import torch

from .._call import Call, Values, arrays_of
from .._gradient import gradient_of
from .._table import DTYPE_NAMES, ENTRIES, IS_REAL, TYPES, Entry, type_code
from .autograd import TORCH, Recipe, UpdatingRows, with_copies
from .framework import constant
from .registry import TENSORS, record

SCALARS = (numbers.Complex, torch.SymInt, torch.SymFloat)
F32, F64 = TYPES.index("f32"), TYPES.index("f64")


def _cost_of_cast(own: int, to: int, lower: int) -> int:
    if own in (0, to):
        return 0
    if not (IS_REAL[own] and IS_REAL[to]) or own == F64:
        return 10**6
    return {F32: 1, F64: 10**4, lower: 100}.get(to, 10**6)


@functools.cache
def _nearest_types(call_type: int, address: int, dtypes: Values, lower: Any) -> Values:
    """Of the nearest instance: one that widens, or else one of autocast's own lower type."""
    entry, types = ENTRIES[address], [0 if own is None else type_code(own) for own in dtypes]

    def cost(at: int) -> int:
        pairs = zip(entry.given, types, strict=True)
        costs = [(own, _cost_of_cast(t, own.types[at], type_code(lower))) for own, t in pairs]
        return sum(10**6 if own.is_written and each else each for own, each in costs)

    best = min(Call(address, call_type).instances([]), key=cost, default=None)
    if best is None or not 0 < cost(best) < 10**6:
        return ()
    return tuple(DTYPE_NAMES[argument.types[best]] for argument in entry.given)


@constant
def _autocast_types(named: str, key: str, dtypes: Values, lower: Any) -> Values:
    return _nearest_types(TYPES.index(named), int(key), dtypes, lower)


def _dtypes_of(entry: Entry, values: Values) -> Values:
    return tuple([None if own is None else own.dtype for own in arrays_of(entry, values)])


def autocast(call: Call, values: Values) -> Values:
    devices = [value.device.type for value in values if isinstance(value, torch.Tensor)]
    if devices[0] not in ("cpu", "cuda") or not torch.is_autocast_enabled(devices[0]):
        return values
    entry, lower = ENTRIES[call.address], torch.get_autocast_dtype(devices[0])
    names = _autocast_types(TYPES[call.type], entry.key, _dtypes_of(entry, values), lower)
    cast = list(values)
    for at in entry.arrays if names else []:
        cast[at] = values[at].to(getattr(torch, names[at]))
    return tuple(cast) if names else values


@constant
def _type_named_by(key: str, given: Sequence[Any], outs: Sequence[Any]) -> int:
    entry = ENTRIES[int(key)]
    for at in Call(entry.address).instances(
        [0 if own is None else type_code(own) for own in given]
    ):
        if [out.types[at] for out in entry.outs] == [type_code(own) for own in outs]:
            return entry.named_types[at]
    raise TypeError(f"{entry.name}: it has no instance for {given} with the outputs {outs}")


def _shape_of(tensor: Any) -> Values:
    """Under torch.jit.trace each extent is a tensor, which no schema takes."""
    return tuple([int(own) if isinstance(own, torch.Tensor) else own for own in tensor.shape])


def _fitted_to(call: Call, values: Values, outs: Values) -> tuple[Call, Values]:
    """The call whose results `outs` are to hold."""
    entry = ENTRIES[call.address]
    named = _type_named_by(entry.key, _dtypes_of(entry, values), tuple([out.dtype for out in outs]))
    pairs = zip(outs, entry.outs, strict=True)
    whole = [_shape_of(out)[: out.ndim - len(own.inner)] for out, own in pairs if own.is_whole]
    fitted = Call(call.address, named, call.axes, True, whole[0] if whole else call.shape)
    return fitted, (*values[:-1], outs[0].new_empty(0))


def _store(entry: Entry, result: Any, out: Any, count: Any) -> Any:
    if entry.compacts and result.ndim and out.numel() >= result.numel():
        front = out.view(-1)[: result.numel()]
        is_kept = torch.arange(result.numel(), device=out.device) < count.reshape(())
        front.copy_(torch.where(is_kept, result, front))
        return out
    if [extent for extent in result.shape if extent != 1] != [e for e in out.shape if e != 1]:
        raise ValueError(
            f"{entry.name}: out has shape {tuple(out.shape)}, and the result {tuple(result.shape)}"
        )
    return out.copy_(result.reshape(out.shape))


def suits(entry: Entry, values: Values, outs: Values) -> bool:
    """Anything else is for the C module to refuse."""
    for argument, value in zip(entry.given, values[:-1], strict=True):
        if argument.role == "opaque" or not isinstance(
            value, torch.Tensor if argument.is_array else SCALARS
        ):
            return False
    is_placed = any([isinstance(value, torch.Tensor) for value in (*values, *outs)])
    has_tangents = torch.autograd.forward_ad._current_level >= 0
    return is_placed and not has_tangents and all([isinstance(out, torch.Tensor) for out in outs])


def _would_lose_a_write(entry: Entry, values: Values, outs: Values) -> bool:
    """Older compilers take a single f64 on the CPU for a Python float."""
    written = [*outs, *[values[at] for at in entry.updated]] if TORCH.version < (2, 16) else []
    return any([own.ndim == 0 and own.dtype == torch.float64 and own.is_cpu for own in written])


def _apply(call: Call, values: Values, is_compiling: bool) -> Values:
    """Updates arrays in place, and returns the new ones alone."""
    entry = ENTRIES[call.address]
    is_followed = TORCH.wants_gradient(values) or (not is_compiling and TORCH.is_transformed())
    if entry.updated and not is_followed:
        is_traced = is_compiling or TORCH.must_be_seen(values)
        return record(call, values, True) if is_traced else call.run(values)
    rows = entry.updated_rows
    if (
        rows
        and rows == entry.updated
        and not (is_compiling or TORCH.is_transformed() or TORCH.must_be_seen(values))
    ):
        return tuple(UpdatingRows.apply(Recipe(call, TENSORS), *values))
    before = with_copies(values, rows)  # for the backward
    results = record(call, before) if is_compiling else TENSORS.apply(call, before)
    pairs = list(zip(entry.written, results, strict=True))
    updates = [new for own, new in pairs if own.role != "out"]
    for at, new in zip(entry.updated, updates, strict=True):
        values[at].copy_(new.detach() if at in rows else new)
    return tuple([new for own, new in pairs if own.role == "out"])


def _check_gradients(entry: Entry, values: Values, outs: Values) -> None:
    for own, value in zip([*entry.given, *entry.outs], [*values[:-1], *outs], strict=False):
        if outs and TORCH.wants_gradient((value,)):
            raise RuntimeError(
                f"{entry.name}: '{own.name}' requires a gradient, which out= would lose; "
                "if it needs none, detach it or use no_grad"
            )
    if TORCH.wants_gradient(values) and not TORCH.must_be_seen(values):  # a trace may never ask
        gradient_of(entry).check([getattr(value, "requires_grad", False) for value in values])


def _detached(value: Any) -> Any:
    """Only if need be: older compilers lose a write to a tensor that has been detached."""
    return value.detach() if isinstance(value, torch.Tensor) and value.requires_grad else value


def take(call: Call, values: Values, outs: Values, is_compiling: bool = False) -> Values | None:
    """Returns the new arrays, or None for a call that is no concern of PyTorch's."""
    entry = ENTRIES[call.address]
    if not suits(entry, values, outs) or (
        is_compiling and _would_lose_a_write(entry, values, outs)
    ):
        return None
    cast = values if outs else autocast(call, values)
    is_concerned = is_compiling or cast is not values or TORCH.is_concerned((*values, *outs))
    if not is_concerned:
        return None
    flat = len(cast) - 1 if entry.has_real_result else 0
    values = (
        *cast[:flat],
        *[_detached(value) for value in cast[flat:]],
    )
    if not is_compiling:
        _check_gradients(entry, values, outs)
    if not outs:
        return _apply(call, values, is_compiling)
    results = _apply(*_fitted_to(call, values, outs), is_compiling)
    pairs = zip(results, outs, strict=True)
    return tuple([_store(entry, result, out, results[-1]) for result, out in pairs])
